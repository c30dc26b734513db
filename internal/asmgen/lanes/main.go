// Command lanes generates the assembly of package lanes, its stubs, and the
// tables that list it. The argument is the directory to write to.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
)

// A signature is a function type of package lanes.
type signature struct{ name, params string }

var (
	eachFunc    = signature{"Each", "(dst, x, y, z unsafe.Pointer, n int, p, q, r uint64)"}
	rowsFunc    = signature{"Rows", "(dst, x unsafe.Pointer, n, step, rows, stride int, p, q uint64)"}
	columnsFunc = signature{"Columns", "(best, at, x unsafe.Pointer, n, rows, stride, first int, p, q uint64)"}
	aboveFunc   = signature{"Above", "(dst, x unsafe.Pointer, room, n int, bar, p, q uint64) (count int)"}
	packFunc    = signature{"Pack", "(dst, x, y unsafe.Pointer, n int) (count int)"}
)

// A leaf emits one function's body and returns the least n that it accepts.
type leaf func(g *gen) (least int)

// output collects the generated files.
type output struct {
	*asm.File
	stubs, tables, absent bytes.Buffer
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: lanes DIR")
	}
	o := &output{File: asm.NewFile()}
	o.catalogue()
	if err := o.write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

// catalogue emits every leaf.
func (o *output) catalogue() {
	for _, e := range ordered {
		o.set("Test"+e.name(), eachFunc, func(g *gen) int { return g.test(e) })
		o.set("Keys"+e.name(), eachFunc, func(g *gen) int { return g.keys(e) })
		o.set("Rows"+e.name(), rowsFunc, func(g *gen) int { return g.rows(e) })
		o.set("Columns"+e.name(), columnsFunc, func(g *gen) int { return g.columns(e) })
		o.set("Maxima"+e.name(), eachFunc, func(g *gen) int { return g.maxima(e) })
		o.set("Above"+e.name(), aboveFunc, func(g *gen) int { return g.above(e) })
	}
	for _, w := range widths {
		o.set(fmt.Sprint("Blend", w), eachFunc, func(g *gen) int { return g.blend(w) })
	}
	for _, w := range []int{4, 8} {
		o.set(fmt.Sprint("Ranks", w), eachFunc, func(g *gen) int { return g.ranks(w) })
	}
	for _, op := range []string{"And", "Or", "Xor"} {
		o.set(op, eachFunc, func(g *gen) int { return g.logic("VP" + strings.ToUpper(op)) })
	}
	compressTable(o.File)
	o.set("Compress", packFunc, (*gen).compress)
	o.set("Spread", eachFunc, (*gen).spread)
	for _, from := range widths {
		for _, to := range widths {
			o.casts(from, to)
		}
	}
}

// set emits a leaf for each tier, and the Set that holds them.
func (o *output) set(name string, sig signature, body leaf) {
	o.declare(name, "Set["+sig.name+"]", o.functions(name, sig, tiers, body))
}

// casts emits the table of conversions between two widths. Both signs of an
// integer result share a leaf when the source is an integer too.
func (o *output) casts(fromWidth, toWidth int) {
	var rows strings.Builder
	for _, from := range realsOf(fromWidth) {
		sets := map[elem]string{}
		fmt.Fprintf(&rows, "\n%s: {\n", from.class)
		for _, to := range realsOf(toWidth) {
			as := to
			if from.integer() && to.integer() {
				as.class = signed
			}
			if _, done := sets[as]; !done {
				sets[as] = o.functions("Cast"+from.name()+"To"+as.name(), eachFunc, castTiers(from, as),
					func(g *gen) int { return g.cast(from, as) })
			}
			if sets[as] != "{}" {
				fmt.Fprintf(&rows, "%s: %s,\n", to.class, sets[as])
			}
		}
		rows.WriteString("},")
	}
	o.declare(fmt.Sprintf("Cast%dTo%d", fromWidth, toWidth), "Casts", "{"+rows.String()+"\n}")
}

// functions emits body once per tier and returns the Set literal that lists them.
func (o *output) functions(name string, sig signature, on []tier, body leaf) string {
	var entries []string
	for _, t := range on {
		symbol := strings.ToLower(name[:1]) + name[1:] + t.name
		o.Text(symbol, sig.params)
		g := &gen{tier: t, File: o.File}
		least := body(g)
		g.op("VZEROUPPER")
		g.op("RET")
		fmt.Fprintf(&o.stubs, "\n//go:noescape\nfunc %s%s\n", symbol, sig.params)
		entries = append(entries, fmt.Sprintf("%s: {%s, %d}", strings.ToLower(t.name), symbol, least))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (o *output) declare(name, typ, literal string) {
	fmt.Fprintf(&o.tables, "%s = %s%s\n", name, typ, literal)
	fmt.Fprintf(&o.absent, "%s %s\n", name, typ)
}

func (o *output) write(dir string) error {
	const layout = "//go:build %s\n\npackage lanes\n\n%s\n// %s\nvar (\n%s)\n%s"
	return o.Write("internal/asmgen/lanes", dir, "lanes_amd64.s", map[string][]byte{
		"lanes_stubs_amd64.go": fmt.Appendf(nil, layout, "!purego", `import "unsafe"`,
			"The leaves, by operation, class and width in bytes.", &o.tables, &o.stubs),
		"lanes_stubs_other.go": fmt.Appendf(nil, layout, "!amd64 || purego", "",
			"Without assembly every Set is empty.", &o.absent, ""),
	})
}
