// Nd lists and indexes the arrays in .npy, .npz and .safetensors files.
//
//	nd info [--json] FILE
//	nd get [--name NAME] [--field F] [--dtype TYPE] [--keep-others] [--full] [-o OUT | --format F] FILE EXPR [ARG...]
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
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/ndkernel/ndkernel/nd"
)

const help = `nd lists and indexes the arrays in .npy, .npz and .safetensors files.

Usage:
  nd info [--json] FILE                names, types and shapes
  nd get [FLAGS] FILE EXPR [ARG...]    FILE[EXPR]

FILE may also be a sharded model's index or folder, a pipe, or - for standard input.
EXPR is what goes between NumPy's brackets; quote it for the shell.
Each ARG is a .npy file of integers or booleans, bound to the next {} in EXPR.
The file is mapped, so only the parts that EXPR selects are read.

Flags of get, before or after the other arguments:
  -n, --name NAME    the array to read, if the file holds several
      --field F      one field of a structured array
      --dtype TYPE   convert the result, to a type such as float32 or bfloat16
      --full         print every element
  -o, --output OUT   save the result instead of printing it, as .npy, .npz,
                     .safetensors, .csv, .json or .png; - is .npy on standard output
      --format F     write the result to standard output as npy, csv or json
      --keep-others  write the whole file again, with the result in the array's place.
                     --name may be repeated. For a sharded model, OUT is a folder

Examples:
  nd info model.safetensors
  nd get images.npy -1                          the last image
  nd get images.npy '[3, 1, 4], 2:6, ::-1'      three images, cropped and mirrored
  nd get images.npy '{}' keep.npy -o kept.npy   images[keep]
  nd get photos.npz --name cat '..., 0' -o red.png
  nd get model/ -n wte.weight '{}' vocab.npy --keep-others -o pruned/
  gzip -dc scores.npy.gz | nd get - ':, 0' -o first.csv
`

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) + `; see "nd help"` }

// streams is a command's standard input, output and error.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// bySignal, plus the number of a signal, is the status that a shell shows for a command that died by it.
const bySignal = 128

func main() {
	status := run(os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr})
	// Go answers SIGQUIT with a dump of its stacks, and Windows cannot raise a signal. There the status has to do.
	if s := syscall.Signal(status - bySignal); s > 0 && s != syscall.SIGQUIT {
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
			time.Sleep(time.Second) // Another thread may be the one to take it.
		}
	}
	os.Exit(status)
}

// run carries out a command line and returns the exit status.
func run(args []string, std streams) int {
	err := catching(func() error { return dispatch(args, std) })
	if errors.Is(err, pflag.ErrHelp) {
		_, err = io.WriteString(std.out, help)
	}
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(std.err, "nd:", printable(message(err)))
	if e, ok := errors.AsType[interruption](err); ok {
		return bySignal + int(e.signal)
	}
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

// message returns the text of err without the name of the package that it came from.
func message(err error) string {
	text := err.Error()
	for _, pkg := range []string{"nd: ", "npy: ", "safetensors: "} {
		text = strings.TrimPrefix(text, pkg)
	}
	return text
}

func dispatch(args []string, std streams) error {
	if len(args) == 0 {
		return usageError("expected a command, info or get")
	}
	switch args[0] {
	case "info":
		return info(args[1:], std)
	case "get":
		return get(args[1:], std)
	case "help", "-h", "-help", "--help":
		return pflag.ErrHelp
	}
	return usageError(fmt.Sprintf("expected a command, info or get, but got %q", args[0]))
}

// catching returns the error with which a function of package nd that has no
// error result panics, as when a file is truncated while it is being printed.
func catching(f func() error) (err error) {
	defer nd.Catch(&err)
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
