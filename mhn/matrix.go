package mhn

// newRows returns count vectors of zeros.
func newRows[T any](count, length int) [][]T {
	rows := make([][]T, count)
	for i := range rows {
		rows[i] = make([]T, length)
	}
	return rows
}

func transpose(rows [][]float64) [][]float64 {
	const blockSize = 16 // rows that stay in cache while they are read across
	columns := newRows[float64](len(rows[0]), len(rows))
	for from := 0; from < len(rows); from += blockSize {
		block := rows[from:min(from+blockSize, len(rows))]
		for j, column := range columns {
			for i, row := range block {
				column[from+i] = row[j]
			}
		}
	}
	return columns
}
