package atomicfile

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
)

// copyAccess gives f the owner, group and access control list of the old file at path.
func copyAccess(f *os.File, path string, _ fs.FileInfo) error {
	const ownership = windows.OWNER_SECURITY_INFORMATION | windows.GROUP_SECURITY_INFORMATION
	old, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, ownership|windows.DACL_SECURITY_INFORMATION)
	if err != nil || old == nil {
		return nil // The file system has no such lists.
	}
	owner, _, _ := old.Owner()
	group, _, _ := old.Group()
	if owner != nil && !isOwner(f.Name(), owner) {
		if err := windows.SetNamedSecurityInfo(f.Name(), windows.SE_FILE_OBJECT, ownership, owner, group, nil, nil); err != nil {
			return fmt.Errorf("a new file cannot keep its owner %v; remove it first: %w", owner, err)
		}
	}
	list, _, err := old.DACL()
	if err != nil {
		return nil // The file has none.
	}
	what := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION)
	if control, _, _ := old.Control(); control&windows.SE_DACL_PROTECTED != 0 {
		what |= windows.PROTECTED_DACL_SECURITY_INFORMATION // It inherits nothing from its folder.
	}
	return windows.SetNamedSecurityInfo(f.Name(), windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
}

func isOwner(path string, user *windows.SID) bool {
	info, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil || info == nil {
		return false
	}
	owner, _, _ := info.Owner()
	return owner != nil && owner.Equals(user)
}

// checkReplaceable refuses a file that is open or mapped. Renaming a file to its own name needs the
// same access as replacing it, and changes nothing.
func checkReplaceable(path string) error {
	old, err := os.Lstat(path)
	if err != nil {
		return nil // There is nothing to replace.
	}
	if arrayio.IsMapped(old) {
		if arrayio.Sweep(); arrayio.IsMapped(old) {
			return fs.ErrPermission
		}
	}
	return os.Rename(path, path)
}
