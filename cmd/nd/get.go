package main

import (
	"archive/zip"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
)

// maxVerified is the largest member of an archive whose checksum is verified however little of it is saved.
const maxVerified = 16 << 20

// A request is the command line of get.
type request struct {
	names            []string
	field            *string    // nil for whole elements
	dtype            dtype.Type // Other to keep the stored type
	keepOthers, full bool
	out              string // "" to print
	format           string // the extension of out, or of what is written to standard output
	file, expr       string
	args             []string
}

func parseRequest(args []string) (r request, err error) {
	flags := pflag.NewFlagSet("get", pflag.ContinueOnError)
	flags.StringArrayVarP(&r.names, "name", "n", nil, "")
	flags.StringVarP(&r.out, "output", "o", "", "")
	flags.BoolVar(&r.keepOthers, "keep-others", false, "")
	flags.BoolVar(&r.full, "full", false, "")
	field, typeName, format := flags.String("field", "", ""), flags.String("dtype", "", ""), flags.String("format", "npy", "")
	if args, err = parseFlags(flags, args); err != nil {
		return r, err
	}
	if flags.Changed("field") { // The empty string is a name.
		r.field = field
	}
	if flags.Changed("format") && r.out == "" {
		r.out = "-"
	}
	if r.format = extension(r.out); r.out == "-" {
		r.format = "." + *format
	}
	r.names = slices.Compact(slices.Sorted(slices.Values(r.names)))
	switch r.dtype = dtype.ByName(*typeName); {
	case len(args) < 2:
		return r, usageError("get takes a FILE and an EXPR, such as : for everything")
	case flags.Changed("dtype") && r.dtype == dtype.Other:
		var names []string
		for t := range dtype.All() {
			names = append(names, t.String())
		}
		return r, usageError(fmt.Sprintf("--dtype must be one of %s, not %q", strings.Join(names, ", "), *typeName))
	case flags.Changed("format") && !slices.Contains([]string{"npy", "csv", "json"}, *format):
		return r, usageError(fmt.Sprintf("--format must be npy, csv or json, not %q", *format))
	case flags.Changed("format") && (r.out != "-" || r.keepOthers):
		return r, usageError("--format writes one array to standard output; a file's format is that of its extension")
	case r.out != "-" && strings.TrimSuffix(r.out, filepath.Ext(r.out)) == "-":
		return r, usageError(fmt.Sprintf("for standard output, use --format npy, csv or json; for a file of that name, -o ./%s", r.out))
	case r.keepOthers && r.out == "":
		return r, usageError("--keep-others needs -o")
	case len(r.names) > 1 && !r.keepOthers:
		return r, usageError("more than one --name needs --keep-others")
	case flags.Changed("output") && !r.keepOthers && !slices.Contains(formats, r.format):
		return r, usageError(fmt.Sprintf("the output %q must end in one of %s, or be -", r.out, strings.Join(formats, " ")))
	}
	r.file, r.expr, r.args = args[0], args[1], args[2:]
	return r, nil
}

// get prints or saves FILE[EXPR].
func get(args []string, std streams) error {
	r, err := parseRequest(args)
	if err != nil {
		return err
	}
	if r.out == "-" && r.format == ".npy" && isTerminal(std.out) {
		return usageError("the output is binary, but standard output is a terminal")
	}
	if r.out == "" {
		return r.run(std, nil)
	}
	return save(r.out, std, func(o *outputs) error { return r.run(std, o) })
}

// run writes the result to o, or prints it if o is nil.
func (r request) run(std streams, o *outputs) error {
	index, err := parseIndex(r.expr, r.args, std.in)
	if err != nil {
		return err
	}
	in, err := open(r.file, std.in)
	if err != nil {
		return err
	}
	defer in.close()
	if r.keepOthers && r.out == "-" {
		r.format = in.format
	}
	names, err := in.choose(r.names)
	if err != nil {
		return err
	}
	var results []arrayio.Source
	for _, name := range names {
		result, err := r.result(in, name, index)
		if err != nil {
			return err
		}
		results = append(results, result)
	}
	switch {
	case o == nil:
		return printArray(std.out, results[0], r.dtype, r.full)
	case r.field != nil && in.is(r.out):
		return fmt.Errorf("%s is the input, and the other fields would be lost", r.out)
	}
	for i := range results {
		if results[i] = converted(results[i], r.dtype); results[i].Err != nil {
			return in.within(names[i], results[i].Err)
		}
	}
	if r.keepOthers {
		return r.rewrite(o, in, results)
	}
	return r.writeOne(o, in, results[0])
}

// result returns what the index selects from the named array, in its stored type.
func (r request) result(in *input, name string, index expression) (arrayio.Source, error) {
	stored, err := in.source(name)
	if err != nil {
		return stored, in.explain(err)
	}
	if stored.Type.Bits%8 != 0 && r.field == nil {
		return index.applyPacked(stored)
	}
	a, err := stored.Whole()
	if err == nil && r.field != nil {
		var f arrayio.Field
		if f, err = a.Type.Field(*r.field); err == nil {
			a, err = a.Field(f)
		}
	}
	if err != nil {
		return stored, in.within(name, err)
	}
	// Only NumPy's formats can say that an array is in column-major order.
	result, err := index.apply(a, name, r.format == ".npy" || r.format == ".npz")
	if err == nil && (stored.Size <= maxVerified || r.out != "" && result.Size >= stored.Size/2) {
		err = in.within(name, stored.Member.Verify())
	}
	result.Deflate = r.keepOthers && stored.Member != nil && stored.Member.Method != zip.Store
	return result, err
}

// converted returns s as the given type, or as it is for dtype.Other.
func converted(s arrayio.Source, to dtype.Type) arrayio.Source {
	if to == dtype.Other {
		return s
	}
	c := s.Convert(to)
	c.Deflate = s.Deflate
	return c
}
