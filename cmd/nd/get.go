package main

import (
	"archive/zip"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
)

// A request is the command line of get.
type request struct {
	names            []string
	field            *string    // nil for whole elements
	dtype            dtype.Type // Other to keep the stored type
	keepOthers, full bool
	out              string // "" to print
	file, expr       string
	args             []string
}

func parseRequest(args []string) (r request, err error) {
	flags := pflag.NewFlagSet("get", pflag.ContinueOnError)
	flags.StringArrayVarP(&r.names, "name", "n", nil, "")
	flags.StringVarP(&r.out, "output", "o", "", "")
	flags.BoolVar(&r.keepOthers, "keep-others", false, "")
	flags.BoolVar(&r.full, "full", false, "")
	field, typeName := flags.String("field", "", ""), flags.String("dtype", "", "")
	if args, err = parseFlags(flags, args); err != nil {
		return r, err
	}
	if flags.Changed("field") { // The empty string is a name.
		r.field = field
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
	case r.keepOthers && r.out == "":
		return r, usageError("--keep-others needs -o")
	case len(r.names) > 1 && !r.keepOthers:
		return r, usageError("more than one --name needs --keep-others")
	case flags.Changed("output") && !r.keepOthers && r.out != "-" && !slices.Contains(formats, extension(r.out)):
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
	if r.out == "-" && isTerminal(std.out) {
		return usageError("-o - writes binary data, but standard output is a terminal")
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
		return rewrite(o, r.out, in, results)
	}
	return writeOne(o, r.out, in, results[0])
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
	format := extension(r.out)
	anyOrder := format == ".npy" || format == ".npz" || r.out == "-" && in.format != ".safetensors"
	result, err := index.apply(a, name, anyOrder)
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
