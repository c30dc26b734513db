package npy

import (
	"archive/zip"
	"io"
	"math"
	"strings"
	"time"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
)

// SaveArchive writes the entries to a .npz file: np.savez(path, ...). It is atomic, as [Save] is.
func SaveArchive(path string, entries ...Entry) error {
	var stored int64
	for _, e := range entries {
		if !e.deflate {
			stored += e.source.Size
		}
	}
	return wrap(path, atomicfile.Write(path, stored, func(w io.Writer) error { return writeArchive(w, entries) }))
}

// WriteArchive writes the entries to w in the .npz format, each as [Write] does.
// Their names must differ. The same entries always give the same bytes.
func WriteArchive(w io.Writer, entries ...Entry) error {
	return wrap("", writeArchive(w, entries))
}

func writeArchive(w io.Writer, entries []Entry) error {
	names := arrayio.Names{}
	for _, e := range entries {
		if err := e.check(names); err != nil {
			return arrayio.Within(e.name, err)
		}
	}
	z := zip.NewWriter(w)
	for _, e := range entries {
		header := zip.FileHeader{Name: e.name + suffix, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		if e.deflate {
			header.Method = zip.Deflate
		}
		member, err := z.CreateHeader(&header)
		if err != nil {
			return err
		}
		if err := e.write(member); err != nil {
			return err
		}
	}
	return z.Close()
}

// check finds what would stop the entry being written, or read back under its name.
func (e Entry) check(names arrayio.Names) error {
	if err := names.Add(e.name, e.source); err != nil {
		return err
	}
	if strings.Contains(e.name, "\x00") || len(e.name+suffix) > math.MaxUint16 || isResourceFork(e.name) {
		return arrayio.Errorf(ErrName, "a zip archive cannot hold this name")
	}
	_, err := formatDescr(e.source.Type)
	return err
}
