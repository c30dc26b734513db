package docs_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"runtime"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

// A result is the outcome of one Go cell, in the one-line form of testdata/record.py.
type result struct {
	t          *testing.T
	code, text string
	checked    bool // compared with an expected answer
	listed     bool // found in a table
}

func (r *result) is(want string) {
	r.t.Helper()
	r.checked = true
	if r.text != want {
		r.t.Errorf("%s gives %s, want %s", r.code, r.text, want)
	}
}

// A runner files the results of runCells under the source text that made them, so
// a table cannot show other code than was run.
type runner struct {
	t       *testing.T
	code    map[int]string // by line of cells_test.go
	results map[string]*result
	reset   func() // undoes a write
}

func newRunner(t *testing.T) *runner {
	t.Helper()
	r := &runner{t: t, code: map[int]string{}, results: map[string]*result{}}
	source, files := read(t, "cells_test.go"), token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		if f, ok := call.Fun.(*ast.SelectorExpr); ok && (f.Sel.Name == "gives" || f.Sel.Name == "writes") {
			start, end := files.Position(call.Args[0].Pos()), files.Position(call.Args[0].End())
			r.code[start.Line] = source[start.Offset:end.Offset]
		}
	}
	return r
}

// gives records what a call returned.
func (r *runner) gives(values ...any) *result { return r.record(values) }

// writes records the target of a write, or the write's error.
func (r *runner) writes(err error, target any) *result {
	defer r.reset()
	return r.record([]any{target, err})
}

func (r *runner) record(values []any) *result {
	_, _, line, _ := runtime.Caller(2)
	res := &result{t: r.t, code: r.code[line], text: oneLine(values)}
	r.results[res.code] = res
	return res
}

func oneLine(values []any) string {
	var parts []string
	for _, value := range values {
		switch v := value.(type) {
		case nil:
		case error:
			return errorName(v)
		case []nd.Array[int]:
			for _, a := range v {
				parts = append(parts, a.String())
			}
		case nd.Groups[int]:
			parts = append(parts, v.Values.String(), v.First.String(), v.Inverse.String(), v.Counts.String())
		case *nd.List[int]:
			for i := range v.Len() {
				parts = append(parts, nd.Must(v.Get(i)).String())
			}
		default:
			parts = append(parts, fmt.Sprint(v))
		}
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(strings.Join(parts, "; ")), " "), "[ ", "[")
}

func errorName(err error) string {
	switch {
	case errors.Is(err, nd.ErrIndex):
		return "ErrIndex"
	case errors.Is(err, nd.ErrShape):
		return "ErrShape"
	case errors.Is(err, nd.ErrValue):
		return "ErrValue"
	}
	return err.Error()
}

// tableRows returns the rows of a page's tables, each as its non-empty cells by column heading.
func tableRows(page string) []map[string]string {
	var rows []map[string]string
	var header []string
	for line := range strings.Lines(page) {
		cells := strings.Split(line, "|")
		switch {
		case !strings.HasPrefix(line, "|"):
			header = nil
		case header == nil:
			header = cells
		case !strings.HasPrefix(line, "|-"):
			row := map[string]string{}
			for i, cell := range cells[:min(len(cells), len(header))] {
				if cell = strings.Trim(cell, "` \n"); cell != "" {
					row[strings.TrimSpace(header[i])] = cell
				}
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func TestEveryTranslationRow(t *testing.T) {
	var recorded struct{ Answers map[string]map[string]string }
	if err := json.Unmarshal([]byte(read(t, "testdata/translation.json")), &recorded); err != nil {
		t.Fatal(err)
	}
	r := newRunner(t)
	runCells(r)

	for _, row := range tableRows(read(t, "translation.md")) {
		if row["Name"] != "" { // the inputs, and the table that TestBetweenNdAndCalc checks
			continue
		}
		res := r.results[row["Go"]]
		if res == nil {
			t.Errorf("cells_test.go does not run the row %v", row)
			continue
		}
		res.listed = true
		if want, ok := row["Result"]; ok {
			res.is(want)
		}
		for system, answers := range recorded.Answers {
			if want, ok := answers[row[system]]; ok {
				res.is(want)
			} else if row[system] != "" {
				t.Errorf("%s has no recorded answer to %s: run testdata/record.py", system, row[system])
			}
		}
	}
	for code, res := range r.results {
		if !res.listed {
			t.Errorf("%s is in no table", code)
		} else if !res.checked {
			t.Errorf("%s gives %s, which is compared with nothing", code, res.text)
		}
	}
}
