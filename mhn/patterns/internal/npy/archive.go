package npy

import (
	"archive/zip"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// ReadArchive reads the named array of a .npz file of size bytes, or its only one if name is empty.
func ReadArchive(r io.ReaderAt, size int64, name string) (*mat.Dense, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, format.Errorf("the file is a zip archive, such as .npz or .xlsx, that is damaged or cut short (%v)", err)
	}
	var names []string
	members := map[string]*zip.File{}
	for _, member := range archive.File {
		switch base, isArray := strings.CutSuffix(member.Name, ".npy"); {
		case isArray:
			names, members[base] = append(names, base), member
		case strings.HasPrefix(member.Name, "xl/"):
			return nil, format.Errorf("the file is an Excel workbook (.xlsx): save the sheet as CSV UTF-8")
		case strings.HasSuffix(member.Name, "data.pkl"):
			return nil, format.Errorf("the file is a PyTorch archive: convert it with numpy.save(name, torch.load(file).numpy())")
		}
	}
	switch {
	case names == nil:
		return nil, format.Errorf("the file is a zip archive without .npy arrays: extract the table first")
	case members["format"] != nil && members["shape"] != nil && members["data"] != nil:
		return nil, format.Errorf("the file is a SciPy sparse matrix: convert it with scipy.io.mmwrite(name, scipy.sparse.load_npz(file))")
	case name == "" && len(names) == 1:
		name = names[0]
	case !slices.Contains(names, name):
		return nil, format.Errorf("the .npz file holds the arrays %.40q, expected the name of one", names[:min(len(names), 20)]).Suggest("Array")
	}
	member := members[name]
	if err := format.CheckExpansion(float64(member.UncompressedSize64), float64(min(member.CompressedSize64, uint64(size)))); err != nil {
		return nil, err
	}
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close() //nolint:errcheck // It is only read.
	return Read(content, size)
}
