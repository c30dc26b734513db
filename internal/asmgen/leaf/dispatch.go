package main

import (
	"fmt"
	"strings"
)

// dispatcher emits call, and the list of addresses that it jumps through. avo has no words for either.
func (g *gen) dispatcher() {
	var text strings.Builder
	for i, name := range g.names {
		fmt.Fprintf(&text, "DATA routines<>+%d(SB)/8, $·%s(SB)\n", 8*(i+1), name)
	}
	g.Verbatim = fmt.Sprintf(`
%sGLOBL routines<>(SB), RODATA|NOPTR, $%d

// func call%s
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-80
	MOVWQZX which+64(FP), AX
	LEAQ    routines<>(SB), CX
	MOVQ    (CX)(AX*8), AX
	JMP     AX
`, &text, 8*(len(g.names)+1), signature)
}

// stubs returns the Go side: the tables, and a declaration of each routine, which tells the garbage collector about its arguments.
func (g *gen) stubs() []byte {
	return fmt.Appendf(nil, `//go:build !purego

package leaf

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

func init() {
%stiers[isa.AVX512] = tiers[isa.AVX2]
%s}

//go:noescape
func call%[3]s

func %s%[3]s
`, strings.Join(g.slots[avx2], ""), strings.Join(g.slots[avx512], ""), signature, strings.Join(g.names, signature+"\nfunc "))
}
