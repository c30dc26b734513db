package atomicfile

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// copyAccess gives f the access control list of the old file at path.
func copyAccess(f *os.File, path string, _ fs.FileInfo) error {
	old, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || old == nil {
		return nil // The file system has no such lists.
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
