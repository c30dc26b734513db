package main

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// shield hides the minus of an expression from the flag parser. No real argument contains it.
const shield = "\x00"

// negative matches the start of an expression such as -1 or -3:, which no flag has.
var negative = regexp.MustCompile(`^-[^-A-Za-z]`)

// parseFlags sets the flags, and returns the other arguments.
func parseFlags(flags *pflag.FlagSet, args []string) ([]string, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		if negative.MatchString(arg) {
			args[i] = shield + arg
		}
	}
	flags.SetOutput(io.Discard)
	err := flags.ParseAll(args, func(f *pflag.Flag, value string) error {
		return flags.Set(f.Name, strings.TrimPrefix(value, shield))
	})
	if errors.Is(err, pflag.ErrHelp) {
		return nil, err
	} else if err != nil {
		return nil, usageError(err.Error())
	}
	args = flags.Args()
	for i := range args {
		args[i] = strings.TrimPrefix(args[i], shield)
	}
	return args, nil
}
