package bench

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ndkernel/ndkernel/"

// The packages of the API, and those that describe what is timed.
var (
	apiPackages   = []string{"nd", "calc", "ndimage", "npy", "safetensors"}
	timedPackages = []string{"bench/internal/work", "bench/files"}
)

// touchesNoElements lists the rest of the API: what makes views or indexes, describes, or converts one scalar.
// A type's name stands for all its methods.
var touchesNoElements = strings.Fields(`
	nd.Array.Broadcast nd.Array.Data nd.Array.Diagonal nd.Array.Dim nd.Array.In nd.Array.IsReadOnly nd.Array.MoveAxis nd.Array.Rank
	nd.Array.ReadOnly nd.Array.Reshape nd.Array.Shape nd.Array.Size nd.Array.Split nd.Array.Squeeze nd.Array.SqueezeAll nd.Array.Strides
	nd.Array.Transpose nd.Array.Unsqueeze nd.Array.Unstack nd.Array.Windows
	nd.FromBytes nd.FromSlice nd.FromStrides nd.Scalar nd.Vector
	nd.AsBFloat16 nd.AsFloat16 nd.AsFloat8E4M3 nd.AsFloat8E5M2 nd.HalfBits nd.Float8Bits
	nd.BFloat16FromBits nd.Float16FromBits nd.Float8E4M3FromBits nd.Float8E5M2FromBits
	nd.All nd.Bools nd.Ellipsis nd.NewAxis nd.To nd.Index nd.Expr nd.Resolve nd.Selection
	nd.List.Erase nd.List.Len nd.List.Name nd.Op nd.Side
	nd.BroadcastShapes nd.Catch nd.Dims nd.ShapeAs nd.SetMaxBytes nd.SetMaxThreads
	calc.Value.Explain calc.Value.Shape calc.Value.String calc.Cond.As calc.Cond.Explain calc.Cond.Shape calc.Cond.String
	ndimage.Depth npy.Stat npy.Info npy.NewArchive npy.Entry.Info npy.Entry.Renamed npy.Writer.Abort
	npy.Archive.Close npy.Archive.Entries npy.Archive.List npy.Archive.Names npy.Archive.Stat
	safetensors.NewFile safetensors.Entry.Info safetensors.Entry.Renamed
	safetensors.File.Close safetensors.File.Entries safetensors.File.List safetensors.File.Metadata safetensors.File.Stat
`)

func TestEverythingThatTouchesElementsIsTimed(t *testing.T) {
	packages := listPackages(t)
	files := token.NewFileSet()
	imports := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(packages[path].Export) })
	timed := map[string]bool{}
	for _, path := range timedPackages {
		var syntax []*ast.File
		for _, name := range packages[module+path].GoFiles {
			file, err := parser.ParseFile(files, filepath.Join(packages[module+path].Dir, name), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			syntax = append(syntax, file)
		}
		info := types.Info{Uses: map[*ast.Ident]types.Object{}}
		if _, err := (&types.Config{Importer: imports}).Check(path, files, syntax, &info); err != nil {
			t.Fatal(err)
		}
		for _, used := range info.Uses {
			if f, ok := used.(*types.Func); ok && f.Pkg() != nil {
				timed[nameOf(f)] = true
			}
		}
	}
	stale := slices.Clone(touchesNoElements)
	for _, path := range apiPackages {
		p, err := imports.Import(module + path)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range exportedFuncs(p) {
			name := nameOf(f)
			excuses := func(entry string) bool { return entry == name || strings.HasPrefix(name, entry+".") }
			if stale = slices.DeleteFunc(stale, excuses); !timed[name] && !slices.ContainsFunc(touchesNoElements, excuses) {
				t.Errorf("%s has no benchmark: give it a row in bench/internal/work, or to touchesNoElements", name)
			}
		}
	}
	if len(stale) > 0 {
		t.Errorf("touchesNoElements names what the API does not have: %v", stale)
	}
}

type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
}

func listPackages(t *testing.T) map[string]listedPackage {
	t.Helper()
	cmd := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Dir,Export,GoFiles")
	for _, path := range slices.Concat(apiPackages, timedPackages) {
		cmd.Args = append(cmd.Args, module+path)
	}
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string]listedPackage{}
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
		var p listedPackage
		if err := d.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages[p.ImportPath] = p
	}
	return packages
}

func exportedFuncs(p *types.Package) (all []*types.Func) {
	for _, name := range p.Scope().Names() {
		switch object := p.Scope().Lookup(name); declared := object.Type().(type) {
		case *types.Signature:
			if f, ok := object.(*types.Func); ok {
				all = append(all, f)
			}
		case *types.Named:
			if object == declared.Obj() && object.Exported() {
				all = slices.AppendSeq(all, declared.Methods())
			}
		}
	}
	return slices.DeleteFunc(all, func(f *types.Func) bool { return !f.Exported() })
}

// nameOf gives names such as nd.Sort and nd.Array.Get.
func nameOf(f *types.Func) string {
	receiver := f.Signature().Recv()
	if receiver == nil {
		return f.Pkg().Name() + "." + f.Name()
	}
	of := receiver.Type()
	if pointer, ok := of.(*types.Pointer); ok {
		of = pointer.Elem()
	}
	if named, ok := of.(*types.Named); ok {
		return f.Pkg().Name() + "." + named.Obj().Name() + "." + f.Name()
	}
	return f.Name() // of an interface
}
