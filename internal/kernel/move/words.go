package move

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// countFunc returns how many of 64*n bytes are not 0.
type countFunc func(mask unsafe.Pointer, n int) int

// bitsFunc is a countFunc that also stores n words, each the nest.Bits of 64 bytes.
type bitsFunc func(words, mask unsafe.Pointer, n int) int

// Count returns how many of the first done bytes at x are not 0, where done is as much of n as a leaf takes.
func Count(x unsafe.Pointer, n int) (count, done int) {
	const most = 1 << 20 // bytes in one call, which cannot be preempted
	for l := countLeaves.For(n / nest.Word); l != nil && n-done >= nest.Word; {
		words := min(n-done, most) / nest.Word
		count += l.Run(local((*byte)(unsafe.Add(x, done))), words)
		done += words * nest.Word
	}
	return count, done
}

// ReadsWords reports whether the leaves that follow a mask would use its bits, if they were kept from counting it.
func ReadsWords() bool { return bitsLeaves.Has(1) }

// wordsFor returns how many words hold n bits.
func wordsFor(n int) int { return (n + nest.Word - 1) / nest.Word }

// ToWords fills the front of words with the bits of n mask entries, and returns how many are set.
func ToWords(words []uint64, x unsafe.Pointer, stride, n int) (count int) {
	i := 0
	if stride == 1 {
		if l := bitsLeaves.For(n / nest.Word); l != nil {
			i = n / nest.Word
			count = l.Run(local(&words[:i][0]), local((*byte)(x)), i)
		}
	}
	for ; i*nest.Word < n; i++ {
		words[i] = nest.Bits(unsafe.Add(x, i*nest.Word*stride), stride, min(n-i*nest.Word, nest.Word))
		count += bits.OnesCount64(words[i])
	}
	return count
}

func countOnes(words []uint64) (count int) {
	for _, word := range words {
		count += bits.OnesCount64(word)
	}
	return count
}

// repeatBits repeats the first n bits of words, after which all are 0, until there are total.
func repeatBits(words []uint64, n, total int) {
	for at := n; at < total; at += n {
		for done := 0; done < n; done += nest.Word {
			word, to := words[done/nest.Word], uint(at+done)
			if n-done < nest.Word {
				word &= 1<<(n-done) - 1
			}
			words[to/nest.Word] |= word << (to % nest.Word)
			if spill := word >> (nest.Word - to%nest.Word); spill != 0 {
				words[to/nest.Word+1] |= spill
			}
		}
	}
}
