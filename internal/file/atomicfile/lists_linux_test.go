package atomicfile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// TestTheListOfNFSIsKept stands in for a server: no local disk takes system.nfs4_acl, so another name takes its place.
func TestTheListOfNFSIsKept(t *testing.T) {
	const standIn = "trusted.nfs4_acl"
	i := slices.Index(accessLists, "system.nfs4_acl")
	if i < 0 {
		t.Fatalf("the lists are %q", accessLists)
	}
	defer func(name string) { accessLists[i] = name }(accessLists[i])
	accessLists[i] = standIn

	path, got := filepath.Join(t.TempDir(), "a"), make([]byte, 4)
	if os.WriteFile(path, nil, 0o600) != nil || unix.Setxattr(path, standIn, []byte("list"), 0) != nil {
		t.Skip("needs root, and a file system with attributes")
	}
	if err := Write(path, 0, func(*File) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := unix.Getxattr(path, standIn, got); string(got) != "list" {
		t.Errorf("the new file has %q (%v)", got, err)
	}
}
