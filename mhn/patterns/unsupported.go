package patterns

import (
	"bytes"
	"regexp"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// binaryFormats lists the formats that are recognized by the bytes at an offset, but not read.
var binaryFormats = []struct {
	offset              int
	magic, name, advice string
}{
	{0, "\x89HDF\r\n", "HDF5, such as .h5ad or .loom", "convert it with anndata.read_h5ad(file).to_df().to_csv(name) or numpy.save(name, h5py.File(file)[key][:])"},
	{0, "PAR1\x15", "Parquet", "convert it with pandas.read_parquet(file).to_csv(name)"},
	{0, "ARROW1\x00", "Arrow or Feather", "convert it with pandas.read_feather(file).to_csv(name)"},
	{4, "\x00\x00\x00\x00{", "safetensors", "convert it with numpy.save(name, safetensors.numpy.load_file(file)[key])"},
	{0, "MATLAB 5.0 MAT-file", "a MATLAB MAT-file", "convert it with writematrix(X, name) or numpy.save(name, scipy.io.loadmat(file)[key])"},
	{0, "MATLAB 7.3 MAT-file", "a MATLAB MAT-file in HDF5", "convert it with writematrix(X, name)"},
	{0, "\xd0\xcf\x11\xe0", "an Excel workbook (.xls)", "save the sheet as CSV UTF-8"},
	{0, "X\n\x00\x00", "R's .rds", "convert it with write.csv(readRDS(file), name)"},
	{4, "\nX\n\x00\x00", "R's .RData", "load it, and call write.csv(x, name)"},
	{0, "\x80\x04\x95", "a Python pickle", "load it, and call numpy.save(name, x)"},
	{0, "\x80\x05\x95", "a Python pickle", "load it, and call numpy.save(name, x)"},
	{0, "\x89PNG", "a PNG image", imageAdvice},
	{0, "\xff\xd8\xff", "a JPEG image", imageAdvice},
	{4, "1AY&SY", "compressed with bzip2", "decompress it first"},
	{0, "\xfd7zXZ", "compressed with xz", "decompress it first"},
	{0, "\x28\xb5\x2f\xfd", "compressed with zstd", "decompress it first"},
	{257, "ustar\x00", "a tar archive", "extract the table first"},
	{257, "ustar  \x00", "a tar archive", "extract the table first"},
}

const imageAdvice = "convert it with numpy.save(name, numpy.asarray(PIL.Image.open(file)))"

// textFormats lists the formats that could otherwise be mistaken for a table.
var textFormats = []struct {
	start        *regexp.Regexp
	name, advice string
}{
	{regexp.MustCompile(`^version https://(git-lfs|hawser)\.github\.com/`), "a Git LFS pointer", "fetch the data with git lfs pull"},
	{regexp.MustCompile(`^(\s|%.*\n)*(?i:@relation)\s`), "ARFF", "convert it with pandas.DataFrame(scipy.io.arff.loadarff(file)[0]).to_csv(name)"},
	{regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:`), "JSON", "convert it with pandas.read_json(file).to_csv(name)"},
	{regexp.MustCompile(`^P[1-6]\s(\s|#.*\n)*\d+[ \t]+\d+\s`), "a Netpbm image (PBM, PGM or PPM)", imageAdvice},
	{regexp.MustCompile(`^# Created by Octave.*\n(#.*\n)*?# type: (sparse|diagonal|permutation|complex|range|double_range|cell|struct|scalar struct|u?int\d+ matrix)`),
		"Octave text of a variable that is not a full real matrix", "convert it with X = double(full(X)); save -ascii -double name X"},
	{regexp.MustCompile(`^(#.*\n)*[-+.\d]+( +(qid:)?\d+:[-+.\deE]+){2}`), "LIBSVM or SVMlight", "convert it with scipy.io.mmwrite(name, sklearn.datasets.load_svmlight_file(file)[0])"},
}

// checkBinaryFormat returns an error that names the format, if start begins one of binaryFormats.
func checkBinaryFormat(start []byte) error {
	for _, f := range binaryFormats {
		if bytes.HasPrefix(start[min(f.offset, len(start)):], []byte(f.magic)) {
			return format.Errorf("the file is %s, which is not supported: %s", f.name, f.advice)
		}
	}
	return nil
}

// checkTextFormat is checkBinaryFormat for textFormats.
func checkTextFormat(start []byte) error {
	for _, f := range textFormats {
		if f.start.Match(start) {
			return format.Errorf("the file is %s, which is not supported: %s", f.name, f.advice)
		}
	}
	return nil
}
