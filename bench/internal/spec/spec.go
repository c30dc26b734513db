// Package spec describes a piece of work as plain data, so that the
// library, the plain loop and the peers can each do it in their own way.
package spec

import (
	"fmt"
	"strings"
)

// Family is a kind of work: one of those below, or empty for a row of package work that has a function of its own.
type Family string

// The families. In the NumPy spellings, a is the array after Axes and Cut.
const (
	View    Family = "view"    // a, not copied
	Slice   Family = "slice"   // a
	Gather  Family = "gather"  // np.take(a, i, Axis)
	Pick    Family = "pick"    // np.take_along_axis(a, i, Axis)
	Pairs   Family = "pairs"   // a[i, j]
	Outer   Family = "outer"   // a[np.ix_(i, j)]
	Mask    Family = "mask"    // a[:, m], where m covers Span axes from Axis
	NonZero Family = "nonzero" // np.argwhere(a), of a boolean matrix
	TopK    Family = "topk"    // the Count largest of each row of a matrix
	Cast    Family = "cast"    // a.astype(np.float32)
)

// Verb is what is done to the selection.
type Verb string

// The verbs.
const (
	Get  Verb = "get"
	Set  Verb = "set"
	Fill Verb = "fill"
	Add  Verb = "add"
)

// Via names another way to give the library the same index.
type Via string

// The other ways.
const (
	ViaString    Via = "S"             // for View
	ViaInts      Via = "Ints"          // for Gather: the positions in ThreeRows
	ViaOn        Via = "On"            // for Gather
	ViaFlat      Via = "Flat"          // for Gather from a vector
	ViaBroadcast Via = "PickBroadcast" // for Pick
	ViaCoords    Via = "Coords"        // for Pairs
)

// Order is a pattern in positions or values.
type Order string

// The orders.
const (
	Shuffled     Order = ""
	Sorted       Order = "sorted"
	Reversed     Order = "reversed"
	NearlySorted Order = "sorted but for the last"
	Repeated     Order = "seven values repeated"
	Clustered    Order = "clustered" // in runs of close values
)

// ViewCut is the index of every View, which is timed as literal code.
const ViewCut = "1:5, ::2, 3"

// ThreeRows is the index of every ViaInts, which is timed as literal code.
var ThreeRows = []int{1, 2, 4}

// Spec is one piece of work. Start with Type.Of and chain the other methods.
type Spec struct {
	Type  Type
	Shape []int  // of the row-major buffer
	Axes  []int  // transposes the buffer, unless nil
	Cut   string // then slices it, in NumPy's syntax

	Family Family
	Verb   Verb
	Via    Via
	Axis   int
	Scalar int // what Fill writes

	Count     int // of positions in each index
	IndexType Type
	Order     Order // of the positions, or of the values that an operation works on

	Span    int
	Density float64 // the chance that a mask entry is true
	Run     int     // how many mask entries in a row share one draw

	// Specialists has Python for an indexing family, by the library that it is for.
	Specialists map[string][]string `json:"-"`

	// AnyOrder gives duplicate positions equal values in a Set, for peers
	// that do not define which of them wins.
	AnyOrder bool
}

// Of starts a Spec: a copy of a whole array of this type and shape.
func (t Type) Of(shape ...int) Spec {
	return Spec{Type: t, Shape: shape, Family: Slice, Verb: Get, IndexType: I64, Density: 0.5, Run: 1}
}

// T transposes the buffer.
func (s Spec) T(axes ...int) Spec { s.Axes = axes; return s }

// At slices the transposed buffer.
func (s Spec) At(cut string) Spec { s.Cut = cut; return s }

// As changes the family.
func (s Spec) As(f Family) Spec { s.Family = f; return s }

// Index selects count random positions on axis, in the manner of f.
func (s Spec) Index(f Family, axis, count int) Spec {
	s.Family, s.Axis, s.Count = f, axis, count
	return s
}

// On sets the axis of an operation.
func (s Spec) On(axis int) Spec { s.Axis = axis; return s }

// K sets the number that an operation takes, such as the k of TopK.
func (s Spec) K(count int) Spec { s.Count = count; return s }

// Ordered sets the pattern in the positions or values.
func (s Spec) Ordered(o Order) Spec { s.Order = o; return s }

// Share sets the chance that a mask entry is true.
func (s Spec) Share(density float64) Spec { s.Density = density; return s }

// IsIndexing reports whether the family is one of those in this package.
func (s Spec) IsIndexing() bool { return s.Family != "" }

// By sets the type of the positions.
func (s Spec) By(t Type) Spec { s.IndexType = t; return s }

// Through sets the library's spelling of the index.
func (s Spec) Through(v Via) Spec { s.Via = v; return s }

// Where selects by a mask over all axes.
func (s Spec) Where(density float64) Spec { return s.WhereOn(0, len(s.Shape), density) }

// WhereOn selects by a mask over span axes from axis.
func (s Spec) WhereOn(axis, span int, density float64) Spec {
	s.Family, s.Axis, s.Span, s.Density = Mask, axis, span, density
	return s
}

// Runs makes the mask change only every n entries.
func (s Spec) Runs(n int) Spec { s.Run = n; return s }

// Do sets the verb.
func (s Spec) Do(v Verb) Spec { s.Verb = v; return s }

// FillWith writes x to the selection.
func (s Spec) FillWith(x int) Spec { s.Verb, s.Scalar = Fill, x; return s }

// IsMaker reports whether s computes its result, where the others select it.
func (s Spec) IsMaker() bool { return s.Family == NonZero || s.Family == TopK || s.Family == Cast }

// String describes s in one line.
func (s Spec) String() string {
	text := fmt.Sprint(s.Type, Tuple(s.Shape))
	if s.Axes != nil {
		text += ".T" + Tuple(s.Axes)
	}
	if s.Cut != "" {
		text += "[" + s.Cut + "]"
	}
	text = strings.TrimSpace(text + " " + string(s.Family))
	switch s.Family {
	case Gather, Pick, Pairs, Outer:
		text += fmt.Sprintf(" %d %s on axis %d", s.Count, s.IndexType, s.Axis)
	case Mask:
		text += fmt.Sprintf(" %g%% on axes %d:%d", 100*s.Density, s.Axis, s.Axis+s.Span)
	case NonZero:
		text += fmt.Sprintf(" %g%%", 100*s.Density)
	case TopK:
		text += fmt.Sprint(" ", s.Count)
	case View, Slice, Cast:
	default:
		if len(s.Shape) > 1 {
			text += fmt.Sprint(", axis ", s.Axis)
		}
		if s.Count > 0 {
			text += fmt.Sprint(", k=", s.Count)
		}
		if s.Density != 0.5 {
			text += fmt.Sprintf(", %g%% true", 100*s.Density)
		}
	}
	if s.Order != Shuffled {
		text += ", " + string(s.Order)
	}
	if s.Run > 1 {
		text += fmt.Sprint(", runs of ", s.Run)
	}
	if s.Via != "" {
		text += ", via " + string(s.Via)
	}
	return text
}

// Tuple formats numbers as (1,2,3).
func Tuple(v []int) string {
	return strings.NewReplacer("[", "(", "]", ")", " ", ",").Replace(fmt.Sprint(v))
}
