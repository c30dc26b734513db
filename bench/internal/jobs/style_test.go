package jobs

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"
)

// The first fourteen jobs measure how much ceremony the library asks of its users.
func TestJobsNeedFewErrorChecks(t *testing.T) {
	const wantJobs, mostChecks = 14, 40
	jobs, checks := 0, 0
	for _, name := range []string{"language.go", "vision.go"} {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Name.IsExported() {
					jobs++
				}
			case *ast.SelectorExpr, *ast.BinaryExpr:
				switch types.ExprString(n.(ast.Expr)) {
				case "nd.Must", "nd.Catch", "err != nil", "err == nil":
					checks++
				case "nd.Map", "nd.Map2", "nd.MapInto":
					t.Errorf("%s calls a function for each element", name)
				}
			}
			return true
		})
	}
	if t.Log(checks, "checks"); jobs != wantJobs || checks > mostChecks {
		t.Errorf("%d jobs have %d Musts, Catches and error checks; want %d with at most %d", jobs, checks, wantJobs, mostChecks)
	}
}
