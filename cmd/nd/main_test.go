package main

import (
	"bytes"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// workspace changes to a new directory of sample files.
func workspace(t *testing.T) {
	stored, types := filetest.Content(t, "../../npy/testdata/stored.npz"), filetest.Content(t, "../../safetensors/testdata/types.safetensors")
	t.Chdir(filetest.Dir(t))
	a := filetest.Counting(5, 2)
	for _, err := range []error{
		os.WriteFile("stored.npz", stored, 0o600),
		os.WriteFile("types.safetensors", types, 0o600),
		os.WriteFile("cut.safetensors", types[:len(types)-1], 0o600),
		os.WriteFile("cut.npz", stored[:500], 0o600),
		os.WriteFile("empty.npy", nil, 0o600),
		os.WriteFile("notes.txt", []byte("some text"), 0o600),
		npy.Save("a.npy", a),
		npy.Save("no extension", a),
		npy.Save("rows.npy", nd.Vector([]uint8{4, 0})),
		npy.Save("keep.npy", nd.Vector([]bool{false, true})),
		npy.Save("floats.npy", nd.Vector([]float32{0.5, 1})),
		npy.SaveArchive("one.npz", npy.Named("../up", a).Compressed()),
		npy.SaveArchive("none.npz"),
		safetensors.Save("odd.bin", nil, safetensors.Named("", a), safetensors.Named("-1", nd.Scalar[int8](7)),
			safetensors.Named("a\n\x1b[2J", nd.Vector([]bool{}))),
	} {
		filetest.OK(t, err)
	}
}

// command runs a command line whose arguments are separated by |.
func command(line string) (stdout, stderr string, status int) { return piped("", line) }

// piped is command with a standard input.
func piped(stdin, line string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	var args []string
	if line != "" {
		args = strings.Split(line, "|")
	}
	status = run(args, streams{strings.NewReader(stdin), &out, &errs})
	return out.String(), errs.String(), status
}

func expect(t *testing.T, line, want string) {
	t.Helper()
	if stdout, stderr, status := command(line); stdout != want || stderr != "" || status != 0 {
		t.Errorf("%s: status %d, %q\ngot  %q\nwant %q", line, status, stderr, stdout, want)
	}
}

func TestPrinting(t *testing.T) {
	workspace(t)
	for line, want := range map[string]string{
		"help":              help,
		"--help":            help,
		"get|-h":            help,
		"info|a.npy":        "int32  (5, 2)\n",
		"info|no extension": "int32  (5, 2)\n",
		"info|one.npz":      "../up  int32  (5, 2)\n",
		"info|none.npz":     "no arrays\n",
		"info|odd.bin": `""            int32  (5, 2)` + "\n" +
			`-1            int8   ()` + "\n" +
			`"a\n\x1b[2J"  bool   (0,)` + "\n",
		"get|a.npy|-1":                           "[8 9]\n",
		"get|a.npy|-2:, -1":                      "[7 9]\n",
		"get|--|a.npy|-1,-1":                     "9\n",
		"get|a.npy|[1, 2, 4]":                    "[[2 3]\n [4 5]\n [8 9]]\n",
		"get|a.npy|{}, 0|rows.npy":               "[8 0]\n",
		"get|a.npy|{}, {}|rows.npy|keep.npy":     "[9 1]\n",
		"get|one.npz|0":                          "[0 1]\n",
		"get|odd.bin||--name|-1":                 "7\n",
		"get|--name=|odd.bin|1":                  "[2 3]\n",
		"get|stored.npz|-n|fortran|-1, -1, ::-2": "[116 106]\n",
	} {
		expect(t, line, want)
	}
}

func TestEveryTypeThroughEveryFormat(t *testing.T) {
	workspace(t)
	filetest.OK(t, npy.Save("complex.npy", filetest.Sample[complex128]()))
	for number := range dtype.All() {
		typ := number.String()
		source, name, formats := "types.safetensors|-n|"+typ+"/plain", typ+"/plain", []string{"npy", "NPZ", "safetensors"}
		switch typ {
		case "float8_e5m2": // The fixture has none.
			continue
		case "bfloat16", "float8_e4m3fn":
			formats = formats[2:]
		case "complex128":
			source, name, formats = "complex.npy", "arr_0", formats[:2]
		}
		want, _, _ := command("get|" + source + "|1, ::-1, 1:3")
		for _, format := range formats {
			listed := typ + "  (3, 2)\n"
			if format != "npy" {
				listed = name + "  " + listed
			}
			expect(t, "get|"+source+"|1, ::-1, 1:3|-o|out."+format, "")
			expect(t, "info|out."+format, listed)
			expect(t, "get|out."+format+"|...", want)
		}
	}
}

func TestOutputMayBeTheInput(t *testing.T) {
	workspace(t)
	expect(t, "get|-o|a.npy|a.npy|::-2, 1", "")
	expect(t, "get|a.npy|:", "[9 5 1]\n")
}

func TestErrorsAreOneLineAndWriteNothing(t *testing.T) {
	workspace(t)
	files := len(nd.Must(os.ReadDir(".")))
	for status, cases := range map[int]map[string]string{
		1: {
			"info|missing\n.npy":                    `missing\n.npy`,
			"info|.":                                "holds 2 files that end in .safetensors",
			"info|notes.txt":                        "not a .npy, .npz or .safetensors file",
			"info|empty.npy":                        "nd: empty.npy: truncated",
			"get|cut.npz|0|-o|out.npy":              "truncated",
			"get|cut.safetensors|0|-o|out.npy":      "truncated",
			"get|none.npz|0":                        "holds no arrays",
			"get|stored.npz|0":                      "holds 7 arrays; choose one with --name",
			"get|stored.npz|0|-n|b|-o|out.npy":      `no array is named "b"`,
			"get|a.npy|0|-n|b":                      `no array is named "b"`,
			"get|stored.npz|0|-n|object":            `"object (|O)" is not supported`,
			"get|a.npy|7|-o|out.npy":                "nd: index 7 is out of range for axis 0 with size 5",
			"get|a.npy|1:x":                         "column 3",
			"get|a.npy|a[1:3, 0]":                   "between the brackets: '1:3, 0'",
			"get|a.npy|[:, 0]":                      "between the brackets: ':, 0'",
			"get|a.npy|[[0,1],[2]]":                 "the first in its list has (2,)\n",
			"get|a.npy|[0,[1,2]]":                   "the first in its list has ()\n",
			"get|stored.npz|0|-n|a|-o|./stored.npz": "would be lost",
			"get|a.npy|{}":                          "{}",
			"get|a.npy|0|rows.npy":                  "{}",
			"get|a.npy|{}|floats.npy":               "float32",
			"get|a.npy|{}|missing.npy":              "missing.npy",
			"get|a.npy|0|-o|nowhere/out.npy":        "nowhere/out.npy",
			"get|a.npy|0|-o|out.png":                "shape (2,)",
			"get|a.npy|:0|-o|out.png":               "shape (0, 2)",
			"get|a.npy|None|-o|out.png":             "shape (1, 5, 2)",
			"get|types.safetensors|0|-n|complex64/plain|-o|out.png": "complex",
			"get|types.safetensors|0|-n|bfloat16/plain|-o|out.npy":  "NumPy has no bfloat16",
		},
		2: {
			"":                       "expected a command",
			"list":                   `"list"`,
			"info":                   "one FILE",
			"info|-o|out.npy|a.npy":  "-o",
			"get|a.npy":              "an EXPR",
			"get|a.npy|0|--bogus":    "--bogus",
			"get|a.npy|0|-o":         "needs an argument",
			"get|a.npy|0|-o|out.txt": "must end in",
			"get|a.npy|0|--output=":  "must end in",
		},
	} {
		for line, cause := range cases {
			stdout, stderr, got := command(line)
			if got != status || stdout != "" || !strings.Contains(stderr, cause) || strings.Count(stderr, "\n") != 1 {
				t.Errorf("%s: status %d, %q, %q; want status %d and a line with %q", line, got, stdout, stderr, status, cause)
			}
		}
	}
	if now := nd.Must(os.ReadDir(".")); len(now) != files {
		t.Errorf("files were left behind: %v", now)
	}
}

// drawn returns the pixels of the picture of one row of data.
func drawn[T nd.Element](t *testing.T, data []T, shape ...int) []color.NRGBA {
	t.Helper()
	filetest.OK(t, npy.Save("in.npy", nd.Must(nd.FromSlice(data, shape...))))
	expect(t, "get|in.npy|None|-o|out.png", "")
	img := nd.Must(png.Decode(bytes.NewReader(filetest.Content(t, "out.png"))))
	var pixels []color.NRGBA
	for x := range img.Bounds().Dx() {
		pixels = append(pixels, color.NRGBAModel.Convert(img.At(x, 0)).(color.NRGBA))
	}
	return pixels
}

func TestPictures(t *testing.T) {
	t.Chdir(filetest.Dir(t))
	grey := func(levels ...uint8) (pixels []color.NRGBA) {
		for _, y := range levels {
			pixels = append(pixels, color.NRGBA{y, y, y, 255})
		}
		return pixels
	}
	nan, inf := math.NaN(), math.Inf(1)
	for name, c := range map[string][2][]color.NRGBA{
		"uint8":       {drawn(t, []uint8{3, 1, 200}, -1), grey(3, 1, 200)},
		"bool":        {drawn(t, []bool{true, false}, -1), grey(255, 0)},
		"unit":        {drawn(t, []float32{0.2, 0.4}, -1), grey(51, 102)},
		"stretched":   {drawn(t, []int16{-10, 0, 40}, -1), grey(0, 51, 255)},
		"constant":    {drawn(t, []int16{5, 5}, -1), grey(0, 0)},
		"not finite":  {drawn(t, []float64{nan, inf, -inf, -1e308, 1e308}, -1), grey(0, 255, 0, 0, 255)},
		"one channel": {drawn(t, []uint8{3, 200}, 2, 1), grey(3, 200)},
		"RGB":         {drawn(t, []uint8{1, 2, 3, 4, 5, 6}, 2, 3), {{1, 2, 3, 255}, {4, 5, 6, 255}}},
		"RGBA":        {drawn(t, []uint8{200, 2, 3, 4}, 1, 4), {{200, 2, 3, 4}}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestPictureLimit(t *testing.T) {
	huge := arrayio.Named("", nd.Must(nd.Scalar[uint8](0).Broadcast(1<<14, 1<<14+1)), false)
	if err := writePNG(io.Discard, huge); err == nil || !strings.Contains(err.Error(), "268435456 pixels") {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestProgress(t *testing.T) {
	var screen strings.Builder
	p := newProgress(&screen)
	if p.show(1<<20, 4<<20, 2*time.Second); screen.Len() != 0 {
		t.Errorf("showed %q on something that is not a terminal", &screen)
	}
	p.terminal = &screen
	p.show(1<<20, 4<<20, 900*time.Millisecond)
	p.show(1<<20, 4<<20, 2*time.Second)
	p.erase()
	const line = "writing: 1.0 MiB of 4.0 (25%), 2 s"
	if want := "\r" + line + "\r" + strings.Repeat(" ", len(line)) + "\r"; screen.String() != want {
		t.Errorf("showed %q, want %q", &screen, want)
	}
}
