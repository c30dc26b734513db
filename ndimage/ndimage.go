// Package ndimage views images as arrays of shape (height, width, channels), and arrays as images.
//
// Position (0, 0) of an array is the image's Rect.Min, so sub-images work like any other.
// [From] takes any image, such as a decoded JPEG. Alpha is never converted: an
// [image.RGBA] has it premultiplied, and an [image.NRGBA] does not.
package ndimage

import (
	"image"
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/nd"
)

// FromRGBA returns a view of img's pixels, with shape (H, W, 4).
func FromRGBA(img *image.RGBA) (nd.Array[uint8], error) {
	if img == nil {
		return nd.Array[uint8]{}, errNoImage()
	}
	return pixels(img.Pix, img.Stride, img.Rect, 4)
}

// FromNRGBA returns a view of img's pixels, with shape (H, W, 4).
func FromNRGBA(img *image.NRGBA) (nd.Array[uint8], error) { return FromRGBA((*image.RGBA)(img)) }

// FromGray returns a view of img's pixels, with shape (H, W, 1).
func FromGray(img *image.Gray) (nd.Array[uint8], error) {
	if img == nil {
		return nd.Array[uint8]{}, errNoImage()
	}
	return pixels(img.Pix, img.Stride, img.Rect, 1)
}

func errNoImage() error { return errs.New(nd.ErrShape, "the image is nil") }

func pixels(pix []uint8, stride int, r image.Rectangle, channels int) (nd.Array[uint8], error) {
	return nd.FromStrides(pix, 0, []int{r.Dy(), r.Dx(), channels}, []int{stride, channels, 1})
}

// ToRGBA returns the image of an array with shape (H, W, 4), or (H, W, 3) for an opaque one.
// It is a view if a has four channels, [nd.Array.Data] succeeds and the elements are not
// a workspace's. Otherwise it is a copy.
func ToRGBA(a nd.Array[uint8]) (*image.RGBA, error) {
	if a.Rank() != 3 || a.Dim(2) != 3 && a.Dim(2) != 4 {
		return nil, wrongShape(a, "(H, W, 3) or (H, W, 4)")
	}
	pix, err := packed(a, a.Dim(0), a.Dim(1), 4)
	if err != nil {
		return nil, err
	}
	return &image.RGBA{Pix: pix, Stride: 4 * a.Dim(1), Rect: image.Rect(0, 0, a.Dim(1), a.Dim(0))}, nil
}

// ToNRGBA is like [ToRGBA], for colours that are not premultiplied by alpha.
func ToNRGBA(a nd.Array[uint8]) (*image.NRGBA, error) {
	img, err := ToRGBA(a)
	return (*image.NRGBA)(img), err
}

// ToGray returns the image of an array with shape (H, W) or (H, W, 1).
// It is a view if [nd.Array.Data] succeeds and the elements are not a workspace's. Otherwise it is a copy.
func ToGray(a nd.Array[uint8]) (_ *image.Gray, err error) {
	defer nd.Catch(&err)
	if a.Rank() == 2 {
		a = nd.Must(a.Unsqueeze(2))
	}
	if a.Rank() != 3 || a.Dim(2) != 1 {
		return nil, wrongShape(a, "(H, W) or (H, W, 1)")
	}
	pix, err := packed(a, a.Dim(0), a.Dim(1), 1)
	if err != nil {
		return nil, err
	}
	return &image.Gray{Pix: pix, Stride: a.Dim(1), Rect: image.Rect(0, 0, a.Dim(1), a.Dim(0))}, nil
}

// packed returns a's bytes in row-major order, in place if it can. A channel that a lacks is opaque alpha.
func packed(a nd.Array[uint8], height, width, channels int) ([]uint8, error) {
	if pix, ok := a.Data(); ok && a.Dim(2) == channels {
		if isLent(&a) {
			return slices.Clone(pix), nil
		}
		return pix, nil
	}
	const opaque = 0xff
	out, err := nd.Full[uint8](opaque, height, width, channels)
	if err != nil {
		return nil, err
	}
	pix, _ := out.Data()
	return pix, out.Set(a, nd.Ellipsis(), nd.To(a.Dim(2)))
}

// isLent reports whether a's elements are a workspace's, whose next round overwrites them.
// An nd.Array is a view.View and nothing else.
func isLent(a *nd.Array[uint8]) bool { return (*view.View)(unsafe.Pointer(a)).Lease() != alloc.Lease{} }

func wrongShape(a nd.Array[uint8], want string) error {
	e := errs.New(nd.ErrShape, "an image needs shape %s, not %s", want, errs.Tuple(a.Shape()))
	e.Shape = a.Shape()
	return e
}
