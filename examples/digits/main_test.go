package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
)

func selected(t *testing.T) (images nd.Array[uint8], labels nd.Array[int64], s selections) {
	t.Helper()
	images, labels, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return images, labels, nd.Must(selectThrees(images, labels))
}

func TestAgainstNumPy(t *testing.T) {
	_, _, s := selected(t)
	threes := s.threes
	if want := []int{183, 8, 8}; !slices.Equal(threes.Shape(), want) {
		t.Errorf("images[labels == 3] has shape %v, want %v", threes.Shape(), want)
	}
	sum := 0
	for ink := range nd.Must(threes.Get(nd.S(":, 2:6, ::-1"))).Values() {
		sum += int(ink)
	}
	if sum != 21922 {
		t.Errorf("its [:, 2:6, ::-1] sums to %d, want 21922", sum)
	}
}

func TestAgainstPlainLoop(t *testing.T) {
	images, labels, s := selected(t)
	pixels := images.ToSlice()
	var threes, batch, mirrored, ink []uint8
	for i, label := range labels.ToSlice() {
		if label == 3 {
			threes = append(threes, pixels[i*64:][:64]...)
		}
	}
	for _, i := range []int{0, 50, 100, 182} {
		image := threes[i*64:][:64]
		batch, ink = append(batch, image...), append(ink, slices.Max(image))
		for y := 2; y < 6; y++ {
			for x := 7; x >= 0; x-- {
				mirrored = append(mirrored, image[y*8+x])
			}
		}
	}

	var mean []uint8
	for pixel := range 64 {
		sum := 0
		for image := range slices.Chunk(threes, 64) {
			sum += int(image[pixel])
		}
		mean = append(mean, uint8(sum/183))
	}

	got := [][]uint8{s.threes.ToSlice(), s.batch.ToSlice(), s.mirrored.ToSlice(), s.ink.ToSlice(), s.mean.ToSlice()}
	for step, want := range [][]uint8{threes, batch, mirrored, ink, mean} {
		if !slices.Equal(got[step], want) {
			t.Errorf("step %d: got %v, want %v", step, got[step], want)
		}
	}
}

func TestDraw(t *testing.T) {
	images := nd.Must(nd.FromSlice([]uint8{0, 4, 8, 12, 16, 0, 0, 16}, 2, 2, 2))
	if got, want := draw(images), "    ░░  ██  \n  ▒▒▓▓    ██\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReport(t *testing.T) {
	images, _, s := selected(t)
	got := report(images, s)
	for _, want := range []string{"[1797 8 8]", "[183 8 8]", "[4 8 8]", "[4 4 8]", "██", "[15 16 16 16]"} {
		if !strings.Contains(got, want) {
			t.Errorf("the report lacks %s:\n%s", want, got)
		}
	}
}
