package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// info prints a line for each array in a file.
func info(args []string, stdout io.Writer) error {
	args, err := parseFlags(pflag.NewFlagSet("info", pflag.ContinueOnError), args)
	if err != nil {
		return err
	}
	if len(args) != 1 {
		return usageError("info takes one FILE")
	}
	in, err := open(args[0])
	if err != nil {
		return err
	}
	defer in.close()
	arrays, err := in.list()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, a := range arrays {
		line := printable(a.Type) + "\t" + errs.Tuple(a.Shape)
		if in.named() {
			line = showName(a.Name) + "\t" + line
		}
		if _, err := fmt.Fprintln(table, line); err != nil {
			return err
		}
	}
	return table.Flush()
}

// showName quotes a name that could not otherwise be read off the screen.
func showName(name string) string {
	if name == "" || name != printable(name) || name != strings.Trim(name, ` "`) {
		return strconv.Quote(name)
	}
	return name
}
