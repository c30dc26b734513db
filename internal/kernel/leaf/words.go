package leaf

import (
	"math/bits"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// Count returns how many of the first done bytes at x are not 0, where done is as much of n as the assembly takes.
func Count(x unsafe.Pointer, n int) (count, done int) {
	const most = 1 << 20 // bytes in one call, which cannot be preempted
	for r := active().count; r != 0 && n-done >= nest.Word; {
		words := min(n-done, most) / nest.Word
		count += r.run(nil, nil, unsafe.Add(x, done), nil, 0, words, 0, 0)
		done += words * nest.Word
	}
	return count, done
}

// wordsFor returns how many words hold n bits.
func wordsFor(n int) int { return (n + nest.Word - 1) / nest.Word }

// ToWords fills the front of words with the bits of n mask entries, and returns how many are set.
func ToWords(words []uint64, x unsafe.Pointer, stride, n int) (count int) {
	i := 0
	if r := active().words; stride == 1 && n >= nest.Word && r != 0 {
		i = n / nest.Word
		count = r.run(unsafe.Pointer(&words[:i][0]), nil, x, nil, 0, i, 0, 0)
	}
	for ; i*nest.Word < n; i++ {
		words[i] = nest.Bits(unsafe.Add(x, i*nest.Word*stride), stride, min(n-i*nest.Word, nest.Word))
		count += bits.OnesCount64(words[i])
	}
	return count
}

func countOnes(words []uint64) (count int) {
	if len(words) >= 8 {
		count = active().ones.run(nil, nil, unsafe.Pointer(&words[0]), nil, 0, len(words)/8, 0, 0)
	}
	for _, word := range words[len(words)&^7:] {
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
