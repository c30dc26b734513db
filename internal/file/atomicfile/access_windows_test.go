package atomicfile_test

import (
	"io"
	"os"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/nd"
)

func fill(f *atomicfile.File) error {
	_, err := io.WriteString(f, "new")
	return err
}

func TestOwnerStays(t *testing.T) {
	path := filetest.Temp(t, "a", nil)
	owner := func() *windows.SID {
		sid, _, err := nd.Must(windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)).Owner()
		return nd.Must(sid, err)
	}
	// An administrator's new files belong either to that user or to the group, which may be given the other.
	other := nd.Must(windows.CreateWellKnownSid(windows.WinBuiltinAdministratorsSid))
	if owner().Equals(other) {
		other = nd.Must(windows.GetCurrentProcessToken().GetTokenUser()).User.Sid
	}
	_ = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION, other, nil, nil, nil)
	if !owner().Equals(other) {
		t.Skip("cannot change the owner of a file")
	}
	if filetest.OK(t, atomicfile.Write(path, 0, fill)); !owner().Equals(other) {
		t.Errorf("the owner is %v, want %v", owner(), other)
	}
}

func TestAnOpenFileStopsTheWholeBatch(t *testing.T) {
	first, second := filetest.Temp(t, "a", []byte("old")), filetest.Temp(t, "b", []byte("old"))
	open := nd.Must(os.Open(second))
	var b atomicfile.Batch
	defer b.Discard()
	filetest.OK(t, b.Write(first, 0, fill))
	filetest.OK(t, b.Write(second, 0, fill))
	if err := b.Commit(); err == nil || string(filetest.Content(t, first)) != "old" {
		t.Errorf("got %v, and the first file holds %q", err, filetest.Content(t, first))
	}
	filetest.OK(t, open.Close())
}
