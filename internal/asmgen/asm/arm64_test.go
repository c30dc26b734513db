package asm

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

// TestEveryWordIsWhatItsCommentSays reads the generated files, with a decoder that shares nothing with the encoder.
func TestEveryWordIsWhatItsCommentSays(t *testing.T) {
	files, err := filepath.Glob("../../kernel/*/*_arm64.s")
	if err != nil {
		t.Fatal(err)
	}
	words, line := 0, regexp.MustCompile(`WORD(?: \$0x(\w{8}) // (.+))?`)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range line.FindAllStringSubmatch(string(text), -1) {
			word, err := strconv.ParseUint(match[1], 16, 32)
			if err != nil {
				t.Fatalf("%s has a word that does not say what it means", file)
			}
			decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(word)))
			if got := strings.TrimSpace(arm64asm.GNUSyntax(decoded)); err != nil || got != match[2] {
				t.Fatalf("%s: %#08x is %q (%v), not %q", file, word, got, err, match[2])
			}
			words++
		}
	}
	if words == 0 {
		t.Fatal("found no words")
	}
	t.Log(words, "words")
}
