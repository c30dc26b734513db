// Nd lists and indexes the arrays in .npy, .npz and .safetensors files.
//
//	nd info FILE
//	nd get [--name NAME] [-o OUT] FILE EXPR [ARG...]
//
// Run "nd help" for details and examples.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ndkernel/ndkernel/nd"
)

const help = `nd lists and indexes the arrays in .npy, .npz and .safetensors files.

Usage:
  nd info FILE                                       names, types and shapes
  nd get [--name NAME] [-o OUT] FILE EXPR [ARG...]   FILE[EXPR]

EXPR is what goes between NumPy's brackets; quote it for the shell.
Each ARG is a .npy file of integers or booleans, bound to the next {} in EXPR.
The file is mapped, so only the parts that EXPR selects are read.

Flags of get, before or after the other arguments:
  -n, --name NAME    the array to read, if the file holds several
  -o, --output OUT   save the result instead of printing it, as .npy, .npz,
                     .safetensors, or .png if it is 2-D or (H, W, 3 or 4)

Examples:
  nd info model.safetensors
  nd get images.npy -1                          the last image
  nd get images.npy '[3, 1, 4], 2:6, ::-1'      three images, cropped and mirrored
  nd get images.npy '{}' keep.npy -o kept.npy   images[keep]
  nd get photos.npz --name cat '..., 0' -o red.png
  nd get model.safetensors -n wte.weight :1000 -o small.safetensors
`

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) + `; see "nd help"` }

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// run carries out a command line and returns the exit status.
func run(args []string, stdout, stderr io.Writer) int {
	err := catching(func() error { return dispatch(args, stdout, stderr) })
	if errors.Is(err, pflag.ErrHelp) {
		_, err = io.WriteString(stdout, help)
	}
	if err == nil {
		return 0
	}
	message := err.Error()
	for _, pkg := range []string{"nd: ", "npy: ", "safetensors: "} {
		message = strings.TrimPrefix(message, pkg)
	}
	_, _ = fmt.Fprintln(stderr, "nd:", printable(message))
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

func dispatch(args []string, stdout, stderr io.Writer) error {
	if len(args) == 0 {
		return usageError("expected a command, info or get")
	}
	switch args[0] {
	case "info":
		return info(args[1:], stdout)
	case "get":
		return get(args[1:], stdout, stderr)
	case "help", "-h", "-help", "--help":
		return pflag.ErrHelp
	}
	return usageError(fmt.Sprintf("expected a command, info or get, but got %q", args[0]))
}

// catching returns the error with which a function of package nd that has no
// error result panics, as when a file is truncated while it is being printed.
func catching(f func() error) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *nd.Error:
			err = r
		default:
			panic(r)
		}
	}()
	return f()
}

// printable escapes whatever in s would break a line or command a terminal.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strconv.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
