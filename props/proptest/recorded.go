package proptest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"reflect"
	"testing"
)

// Recorded reads answers that a script has recorded as gzipped JSON. V is a slice, or a
// struct of slices. It fails the test if one of them is empty, which would leave nothing to check.
func Recorded[V any](t *testing.T, path string) (answers V) {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.NewDecoder(text).Decode(&answers); err != nil {
		t.Fatal(err)
	}
	if hasEmptySection(reflect.ValueOf(answers)) {
		t.Fatalf("%s lacks a section of answers", path)
	}
	return answers
}

func hasEmptySection(v reflect.Value) bool {
	if v.Kind() != reflect.Struct {
		return v.Len() == 0
	}
	for _, section := range v.Fields() {
		if section.Len() == 0 {
			return true
		}
	}
	return false
}
