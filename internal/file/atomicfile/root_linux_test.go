package atomicfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
)

// The tests in this file act as other users and mount disks of their own, so they need root.

const user, other = 12345, 23456

// openFolder returns a new folder in which anyone may create files.
func openFolder(t *testing.T) string {
	dir := t.TempDir()
	if os.Chown(dir, other, other) != nil {
		t.Skip("needs root")
	}
	must(t, errors.Join(os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o777)))
	return dir
}

func oldFile(t *testing.T, dir string, owner int, perm fs.FileMode) string {
	path := filepath.Join(dir, "a")
	must(t, errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Chown(path, owner, owner), os.Chmod(path, perm)))
	return path
}

// asUser runs f on a thread that has an ordinary user's rights over files.
func asUser(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_, _ = unix.Setfsgid(user), unix.Setfsuid(user)
	defer func() { _, _ = unix.Setfsuid(0), unix.Setfsgid(0) }()
	return f()
}

func refused(t *testing.T, err, kind error, cause string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q with %q", err, kind, cause)
	}
}

func TestOwnerAndGroupStay(t *testing.T) {
	path := oldFile(t, openFolder(t), other, 0o640)
	must(t, atomicfile.Write(path, 0, text("new")))
	expect(t, path, "new", 1)
	var info unix.Stat_t
	if must(t, unix.Stat(path, &info)); info.Uid != other || info.Gid != other || info.Mode&0o777 != 0o640 {
		t.Errorf("owner %d, group %d, mode %o", info.Uid, info.Gid, info.Mode)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		owner        int
		file, folder fs.FileMode
		cause        string
	}{
		{user, 0o444, 0o777, "/a: permission denied"},
		{other, 0o644, 0o777, "/a: permission denied"},
		{other, 0o666, 0o777, "cannot keep its owner 23456"},
		{user, 0o644, 0o755, "cannot create a file in the folder"},
	} {
		dir := openFolder(t)
		path := oldFile(t, dir, c.owner, c.file)
		must(t, os.Chmod(dir, c.folder))
		refused(t, asUser(func() error { return atomicfile.Write(path, 0, text("new")) }), fs.ErrPermission, c.cause)
		expect(t, path, "old", 1)
	}
}

func TestNobodyGainsAccessThroughAList(t *testing.T) {
	// The list lets user read, and the file's own group do nothing.
	list := binary.LittleEndian.AppendUint32(nil, 2)
	for _, e := range [][3]uint32{{0x01, 6}, {0x02, 4, user}, {0x04, 0}, {0x10, 4}, {0x20, 0}} {
		list = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(list, e[0]|e[1]<<16), e[2])
	}
	for _, onFile := range []bool{true, false} {
		dir := openFolder(t)
		path := oldFile(t, dir, other, 0o640)
		where, name := dir, "system.posix_acl_default"
		if onFile {
			where, name = path, "system.posix_acl_access"
		}
		if unix.Setxattr(where, name, list, 0) != nil {
			t.Skip("the file system has no access control lists")
		}
		must(t, atomicfile.Write(path, 0, text("new")))
		if err := asUser(func() error { _, err := os.ReadFile(path); return err }); (err == nil) != onFile {
			t.Errorf("with the list on %s, reading gives %v", where, err)
		}
	}
}

func TestBindMountedFile(t *testing.T) {
	path, source := oldFile(t, openFolder(t), 0, 0o600), oldFile(t, t.TempDir(), 0, 0o600)
	if unix.Mount(source, path, "", unix.MS_BIND, "") != nil {
		t.Skip("cannot mount")
	}
	defer func() { must(t, unix.Unmount(path, 0)) }()
	refused(t, atomicfile.Write(path, 0, text("new")), unix.EBUSY, "mount point")
	expect(t, path, "old", 1)

	var b atomicfile.Batch
	first := oldFile(t, t.TempDir(), 0, 0o600)
	must(t, errors.Join(b.Write(first, 0, text("new")), b.Write(path, 0, text("new"))))
	refused(t, b.Commit(), unix.EBUSY, "mount point")
	b.Discard()
	expect(t, first, "old", 1)
}

// newDisk returns the image of an ext4 disk of 64 MiB, a quarter of which is kept for root.
func newDisk(t *testing.T) string {
	image := filepath.Join(openFolder(t), "image")
	if testing.Short() || exec.Command("mkfs.ext4", "-q", "-b", "4096", "-m", "25", image, "64M").Run() != nil {
		t.Skip("makes a disk with mkfs.ext4")
	}
	return image
}

func mount(t *testing.T, image string) string {
	dir := t.TempDir()
	if exec.Command("mount", "-o", "loop", image, dir).Run() != nil {
		t.Skip("cannot mount")
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, 0)) })
	must(t, os.Chmod(dir, 0o777))
	return dir
}

// TestPowerCut copies the image of a mounted disk, which is what the disk would hold if the power failed then.
func TestPowerCut(t *testing.T) {
	image := newDisk(t)
	dir := mount(t, image)
	content := strings.Repeat("new!", 17<<18)
	must(t, atomicfile.Write(oldFile(t, dir, 0, 0o600), int64(len(content)), text(content)))

	disk, err := os.ReadFile(image)
	must(t, errors.Join(err, os.WriteFile(image+".cut", disk, 0o600)))
	if got, err := os.ReadFile(filepath.Join(mount(t, image+".cut"), "a")); string(got) != content {
		t.Errorf("the file has %d bytes, of which %d are zero (%v)", len(got), bytes.Count(got, []byte{0}), err)
	}
}

func TestBlocksKeptForRootAreNotRoom(t *testing.T) {
	dir := mount(t, newDisk(t))
	var disk unix.Statfs_t
	must(t, unix.Statfs(dir, &disk))
	refused(t, asUser(func() error {
		return atomicfile.Write(filepath.Join(dir, "a"), int64(disk.Bavail+1)*4096, text("x"))
	}), unix.ENOSPC, "are free")
}

func TestNothingIsVisibleBeforeTheCommit(t *testing.T) {
	dir := mount(t, newDisk(t))
	f, err := atomicfile.Create(oldFile(t, dir, 0, 0o600), 0)
	must(t, err)
	defer f.Discard()
	expect(t, filepath.Join(dir, "a"), "old", 2) // with lost+found
}
