package errs

import "errors"

// During returns a copy of err whose message starts with the step in which it
// happened. It returns nil, and an error that is not an *Error, as they are.
func During(step string, err error) error {
	if err == nil {
		return nil
	}
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	named := *e
	named.text = step + ": " + e.text
	return &named
}
