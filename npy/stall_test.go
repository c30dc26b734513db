package npy_test

import (
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/internal/walk"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

// Any row of a mapped file may wait for the disk, and only between two runs of a kernel can the collector stop the call.
func TestAGatherFromAMappedFileGoesInShortSteps(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("this system cannot map files")
	}
	const rows, width, chosen = 20_000, 16, 4000
	path, table := filepath.Join(filetest.Dir(t), "a.npy"), nd.Must(nd.Must(nd.Arange[int32](rows*width)).Reshape(rows, width))
	filetest.OK(t, npy.Save(path, table))
	mapped, positions := nd.Must(npy.Map[int32](path)), make([]int, chosen)
	for i := range positions {
		positions[i] = i * 7919 % rows
	}
	want := nd.Must(table.Get(nd.Ints(positions...)))
	var runs atomic.Int64
	walk.Trace = func(walk.KernelRun) { runs.Add(1) }
	got := nd.Must(mapped.Get(nd.Ints(positions...)))
	walk.Trace = nil
	if !got.Equal(want) || runs.Load() < chosen/32 {
		t.Errorf("%d rows took %d runs; they are right: %v", chosen, runs.Load(), got.Equal(want))
	}
}
