package main

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
)

// TestPiecesJoinToTheWhole holds a gather in pieces to one call of Get, for random indices and sizes of piece.
func TestPiecesJoinToTheWhole(t *testing.T) {
	defer func(old int) { pieceSize = old }(pieceSize)
	items := []string{
		":", "::-1", "1:", "...", "None", "1", "-1", "True", "False", "[2, 0, 2]", "[1]", "[[0], [-1]]", "[]",
		"[True, False, True]", "[[True, False, True], [False, False, False], [False, True, True]]",
	}
	a, random, gathers := filetest.Counting(3, 3, 3, 3), rand.New(rand.NewPCG(1, 2)), 0
	texts := nd.Map(a, func(x int32) string { return strings.Repeat(string('0'+x), 3) })
	wide := nd.Must(arrayio.Named("", texts, false).Collect()) // Twelve bytes are not moved as one number.
	for range 3000 {
		var parts []string
		for range 1 + random.IntN(4) {
			parts = append(parts, items[random.IntN(len(items))])
		}
		text := strings.Join(parts, ", ")
		want, err := a.Get(nd.S(text))
		if err != nil {
			continue
		}
		pieceSize = 1 << random.IntN(10)
		e := nd.Must(parseIndex(text, nil, nil))
		for _, c := range []struct {
			from arrayio.Raw
			want arrayio.Source
		}{{arrayio.RawOf(a), arrayio.Named("", want, false)}, {wide, arrayio.Named("", nd.Must(texts.Get(nd.S(text))), false)}} {
			got := nd.Must(e.apply(c.from, "", false))
			if !slices.Equal(got.Shape, want.Shape()) || !bytes.Equal(nd.Must(got.Bytes()), nd.Must(c.want.Bytes())) {
				t.Fatalf("%s of %s in pieces of %d bytes is wrong", text, got.Type.Name, pieceSize)
			}
		}
		if !nd.Must(nd.Resolve(a.Shape(), nd.S(text))).IsView() && 4*want.Size() > pieceSize {
			gathers++
		}
	}
	if gathers < 300 {
		t.Errorf("only %d gathers were split", gathers)
	}
}

func TestGatherIsSavedInBoundedMemory(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	defer func(old int) { pieceSize = old }(pieceSize)
	a, order := filetest.Counting(4000, 250), nd.Must(nd.Arange[int16](3999, -1, -1))
	filetest.OK(t, npy.Save("a.npy", a))
	filetest.OK(t, npy.Save("order.npy", order))
	filetest.OK(t, npy.Save("keep.npy", nd.Greater(a, 5)))
	filetest.OK(t, npy.Save("two.npy", nd.Scalar[uint8](2)))
	pieceSize = 64 << 10
	for line, want := range map[string]nd.Array[int32]{
		"{}|order.npy":              nd.Must(a.Get(nd.S("::-1"))),
		"{}|keep.npy":               nd.Must(nd.Arange[int32](6, a.Size())),
		"{}, {}:|order.npy|two.npy": nd.Must(a.Get(nd.S("::-1, 2:"))),
	} {
		old := nd.SetMaxBytes(1 << 20)
		expect(t, "get|-o|out.npy|a.npy|"+line, "")
		nd.SetMaxBytes(old)
		filetest.Same(t, line, nd.Must(npy.Load[int32]("out.npy")), want)
	}
}
