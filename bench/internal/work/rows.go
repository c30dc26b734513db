package work

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// Row is a named piece of work.
type Row struct {
	Name string
	spec.Spec
	describe func(*call) // nil for the indexing families, which the Spec describes
}

// Set is a group of rows that gets a table and a mean of its own.
type Set struct {
	Name string
	Rows []Row
}

var sets = []Set{
	{"pipelines", pipelineRows},
	{"untuned pipelines", untunedRows},
	{"jobs", jobRows},
	{"resizing", resizingRows},
	{"small formulas", smallFormulaRows},
	{"single calls", singleCallRows},
	{"odd shapes", oddShapeRows},
	{"small calls", smallCallRows},
	{"formula steps", formulaStepRows},
	{"sorting and groups", sortingRows},
	{"rearranging", rearrangingRows},
	{"elementwise", elementwiseRows},
	{"cliffs", cliffRows},
	{"specialists", specialistRows},
	{"files", fileRows},
	{"other calls", slices.Concat(otherStepRows, otherCallRows, encodingRows)},
}

// shape starts the Spec of a row that has a function. The element type comes from that function's first input.
func shape(lengths ...int) spec.Spec { return spec.Type("").Of(lengths...).As("") }

// SetNames lists the sets.
func SetNames() (names []string) {
	for _, set := range sets {
		names = append(names, set.Name)
	}
	return names
}

// Sets returns the rows whose names match pattern, of the sets in a list with commas, or of "all".
func Sets(list, pattern string) (chosen []Set, err error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	names := strings.Split(list, ",")
	if list == "all" {
		names = SetNames()
	}
	for _, name := range names {
		i := slices.Index(SetNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("no set is called %q: use all, or some of %s", name, strings.Join(SetNames(), ","))
		}
		rows := slices.DeleteFunc(slices.Clone(sets[i].Rows), func(r Row) bool { return !re.MatchString(r.Name) })
		if len(rows) > 0 {
			chosen = append(chosen, Set{name, rows})
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("no row of %s matches %q", list, pattern)
	}
	return chosen, nil
}
