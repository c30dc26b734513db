package props

import (
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func nested(depth int) string { return strings.Repeat("[", depth) + "0" + strings.Repeat("]", depth) }

func TestInputAtALimitIsAccepted(t *testing.T) {
	a := arange(3)
	wantShape(t, nd.Must(a.Get(nd.S(nested(maxRank)))), ones(maxRank)...)
	wantValues(t, nd.Must(a.Get(nd.S(strings.Repeat(" ", 1<<20-1)+"2"))), 2)
	wantShape(t, nd.Must(a.Get(nd.S("["+strings.Repeat("1,", 1<<19-1)+"]"))), 1<<19-1)
	wantShape(t, nd.Must(nd.Zeros[int](ones(maxRank)...)), ones(maxRank)...)
}

// TestInputPastALimitIsRefusedAtOnce measures "at once" as memory, which unlike time repeats.
func TestInputPastALimitIsRefusedAtOnce(t *testing.T) {
	a := arange(3)
	long, deep := "["+strings.Repeat("1,", 1<<19)+"]", nested(1<<18)
	newAxes := strings.Repeat("None,", 1<<17)
	items := slices.Repeat([]nd.Index{nd.NewAxis()}, 1<<17)
	shape := ones(maxRank + 1)
	cycle := make([]any, 1)
	cycle[0] = nd.S("{}", cycle...)
	for name, c := range map[string]struct {
		call func() error
		kind error
	}{
		"expression length":  {func() error { return errorOf(a.Get(nd.S(long))) }, nd.ErrTooLarge},
		"length for Parse":   {func() error { return errorOf(nd.Parse(long)) }, nd.ErrTooLarge},
		"nesting":            {func() error { return errorOf(a.Get(nd.S(nested(maxRank + 1)))) }, nd.ErrSyntax},
		"deep nesting":       {func() error { return errorOf(nd.Parse(deep)) }, nd.ErrSyntax},
		"written items":      {func() error { return errorOf(a.Get(nd.S(newAxes))) }, nd.ErrIndex},
		"typed items":        {func() error { return errorOf(a.Get(items...)) }, nd.ErrIndex},
		"an S within itself": {func() error { return errorOf(a.Get(nd.S("{}", cycle...))) }, nd.ErrIndex},
		"rank":               {func() error { return errorOf(nd.Zeros[int](shape...)) }, nd.ErrShape},
		"rank for Resolve":   {func() error { return errorOf(nd.Resolve(shape)) }, nd.ErrShape},
		"allocation":         {func() error { return errorOf(nd.Zeros[int](1<<20 + 1)) }, nd.ErrTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			defer nd.SetMaxBytes(nd.SetMaxBytes(intSize << 20))
			wantError(t, c.call(), c.kind)
			if _, bytes := allocated(func() { _ = c.call() }); bytes > 1<<20 { // at most a copy of the text
				t.Errorf("refusing took %d bytes", bytes)
			}
		})
	}
}
