package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/npy"
)

// A description is what info says of an array, or of a field of one.
type description struct {
	Name   *string       `json:"name,omitempty"` // nil in a .npy file
	Type   string        `json:"type"`
	Shape  []int         `json:"shape"`
	Unit   string        `json:"unit,omitempty"`
	Fields []description `json:"fields,omitempty"`
}

// info describes each array in a file.
func info(args []string, std streams) error {
	flags := pflag.NewFlagSet("info", pflag.ContinueOnError)
	asJSON := flags.Bool("json", false, "")
	args, err := parseFlags(flags, args)
	if err != nil {
		return err
	}
	if len(args) != 1 {
		return usageError("info takes one FILE")
	}
	in, err := open(args[0], std.in)
	if err != nil {
		return err
	}
	defer in.close()
	arrays, err := in.describe()
	switch {
	case err != nil:
		return in.explain(err)
	case *asJSON:
		e := json.NewEncoder(std.out)
		e.SetEscapeHTML(false)
		return e.Encode(struct {
			Format    string            `json:"format"`
			Arrays    []description     `json:"arrays"`
			Metadata  map[string]string `json:"metadata,omitempty"`
			Following int64             `json:"bytes_following,omitempty"`
		}{in.format[1:], arrays, in.metadata(), in.following})
	case len(arrays) == 0:
		_, err = fmt.Fprintln(std.out, "no arrays")
		return err
	}
	table := tabwriter.NewWriter(std.out, 0, 0, 2, ' ', 0)
	for _, a := range arrays {
		a.list(table, "")
	}
	if in.following > 0 {
		_, _ = fmt.Fprintf(table, "more follows: %d bytes after this array, which get does not read\n", in.following)
	}
	return table.Flush()
}

func (in *input) describe() ([]description, error) {
	list := []description{}
	switch {
	case in.archive != nil:
		arrays, err := in.archive.List()
		for _, a := range arrays {
			list = append(list, describe(a))
		}
		return list, err
	case in.tensors != nil:
		for _, t := range in.tensors.List() {
			list = append(list, description{Name: &t.Name, Type: t.Type, Shape: t.Shape})
		}
		return list, nil
	}
	only := describe(npy.Entry(arrayio.Source{Layout: in.array.Layout}.Entry()).Info())
	only.Name = nil
	return append(list, only), nil
}

func describe(a npy.Info) description {
	d := description{Name: &a.Name, Type: a.Type, Shape: a.Shape, Unit: a.Unit}
	for _, f := range a.Fields {
		d.Fields = append(d.Fields, describe(f))
	}
	if d.Shape == nil && !strings.HasPrefix(a.Type, arrayio.Unreadable) {
		d.Shape = []int{}
	}
	return d
}

// list writes a line for d, and an indented one for each of its fields. The table's Flush reports any error.
func (d description) list(table io.Writer, indent string) {
	line := printable(d.Type)
	if d.Shape != nil {
		line += "\t" + errs.Tuple(d.Shape)
	}
	if d.Name != nil {
		line = indent + showName(*d.Name) + "\t" + line
	}
	_, _ = fmt.Fprintln(table, line)
	for _, f := range d.Fields {
		f.list(table, indent+"  ")
	}
}

// showName quotes a name that could not otherwise be read off the screen.
func showName(name string) string {
	if name == "" || name != printable(name) || name != strings.Trim(name, ` "`) {
		return strconv.Quote(name)
	}
	return name
}
