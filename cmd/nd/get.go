package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/ndkernel/ndkernel/nd"
)

// get prints or saves FILE[EXPR].
func get(args []string, stdout, stderr io.Writer) error {
	flags := pflag.NewFlagSet("get", pflag.ContinueOnError)
	name, out := flags.StringP("name", "n", "", ""), flags.StringP("output", "o", "", "")
	args, err := parseFlags(flags, args)
	switch {
	case err != nil:
		return err
	case len(args) < 2:
		return usageError("get takes a FILE and an EXPR, such as : for everything")
	case flags.Changed("output") && !slices.Contains([]string{".npy", ".npz", ".safetensors", ".png"}, extension(*out)):
		return usageError(fmt.Sprintf("the output %q must end in .npy, .npz, .safetensors or .png", *out))
	case !flags.Changed("name"):
		name = nil // The empty string is a name.
	}

	index, err := bind(args[1], args[2:])
	if err != nil {
		return err
	}
	a, info, err := openArray(args[0], name)
	if err != nil {
		return err
	}
	if a, err = a.get(index); err != nil {
		return err
	}
	if *out != "" {
		if err := checkOthersSurvive(args[0], *out); err != nil {
			return err
		}
		return save(*out, info.Name, a, stderr)
	}
	_, err = fmt.Fprintln(stdout, a.String())
	return err
}

// subscript matches an expression that was pasted with its brackets, as in a[1:3].
var subscript = regexp.MustCompile(`^\s*[\w.]*\[(.*)\]\s*$`)

// nested matches a list of lists. Without its outer brackets it would select something else.
var nested = regexp.MustCompile(`^\s*\[\s*[\[(][^:]*$`)

// bind parses an expression, and gives each {} the array in the next file.
func bind(text string, paths []string) (nd.Index, error) {
	expr, err := nd.Parse(text)
	if m := subscript.FindStringSubmatch(text); errors.Is(err, nd.ErrSyntax) && m != nil && !nested.MatchString(text) {
		if _, inner := nd.Parse(m[1]); inner == nil {
			err = fmt.Errorf("%w; give only what is between the brackets: '%s'", err, m[1])
		}
	}
	if err != nil {
		return nd.Index{}, err
	}
	var args []any
	for _, path := range paths {
		a, _, err := openArray(path, nil)
		if err != nil {
			return nd.Index{}, err
		}
		args = append(args, a.argument())
	}
	return expr.With(args...), nil
}

// checkOthersSurvive refuses an output that is the input, if that holds more than one array.
func checkOthersSurvive(path, out string) error {
	a, err1 := os.Stat(path)
	b, err2 := os.Stat(out)
	if err1 != nil || err2 != nil || !os.SameFile(a, b) {
		return nil
	}
	in, err := open(path)
	if err != nil {
		return err
	}
	defer in.close()
	list, err := in.list()
	if len(list) > 1 {
		return fmt.Errorf("%s is the input, and its other %d arrays would be lost", out, len(list)-1)
	}
	return err
}
