package docs_test

import (
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fence      = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// read returns a file's text with Unix line ends.
func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func pages(t *testing.T) []string {
	t.Helper()
	return slices.Concat(glob(t, "../README.md"), glob(t, "*.md"), glob(t, "../examples/*.md"))
}

// unindented returns whole lines of text without their indentation.
func unindented(text string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		b.WriteString("\n" + strings.TrimSpace(line))
	}
	return b.String() + "\n"
}

// codeThatRuns returns the text of each test file, and of each program that has tests.
func codeThatRuns(t *testing.T) []string {
	t.Helper()
	var sources []string
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		switch text := read(t, path); {
		case strings.HasSuffix(path, "_test.go"):
			sources = append(sources, unindented(withoutIdleExamples(t, text)))
		case strings.Contains("\n"+text, "\npackage main\n") && glob(t, filepath.Join(filepath.Dir(path), "*_test.go")) != nil:
			sources = append(sources, unindented(text))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

// withoutIdleExamples blanks the examples that state no output: go test only compiles those.
func withoutIdleExamples(t *testing.T, source string) string {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	text := []byte(source)
	for _, example := range doc.Examples(file) {
		if example.Output == "" && !example.EmptyOutput {
			clear(text[files.Position(example.Code.Pos()).Offset:files.Position(example.Code.End()).Offset])
		}
	}
	return string(text)
}

func TestGoBlocksComeFromCodeThatRuns(t *testing.T) {
	sources, blocks := codeThatRuns(t), 0
	for _, page := range pages(t) {
		for _, block := range fence.FindAllStringSubmatch(read(t, page), -1) {
			if block[1] != "go" {
				continue
			}
			blocks++
			excerpt := unindented(block[2])
			if !slices.ContainsFunc(sources, func(s string) bool { return strings.Contains(s, excerpt) }) {
				t.Errorf("%s: no test, example with output or tested program contains\n%s", page, block[2])
			}
		}
	}
	if blocks == 0 {
		t.Error("found no Go blocks")
	}
}

// anchors returns the names that GitHub gives to the headings of a page.
func anchors(page string) []string {
	var names []string
	for _, h := range heading.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}

func TestRelativeLinksResolve(t *testing.T) {
	for _, page := range pages(t) {
		prose := inlineCode.ReplaceAllString(fence.ReplaceAllString(read(t, page), ""), "")
		for _, l := range link.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(l[1], "://") {
				continue
			}
			target := page
			name, anchor, _ := strings.Cut(l[1], "#")
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && filepath.Ext(target) == ".md" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}
