package patterns

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// peekSize is the number of bytes from which a format is recognized. It covers the comments of an ARFF file.
const peekSize = 32 << 10

// A stream is a buffered reader that counts the bytes that it fetches.
type stream struct {
	*bufio.Reader
	counter countingReader
}

func newStream(r io.Reader) *stream {
	s := &stream{counter: countingReader{source: r}}
	s.Reader = bufio.NewReaderSize(&s.counter, peekSize)
	return s
}

func (s *stream) peek() []byte {
	start, _ := s.Peek(peekSize) // The counter repeats a failure at the next read.
	return start
}

func (s *stream) startsWith(magic string) bool { return bytes.HasPrefix(s.peek(), []byte(magic)) }

// A countingReader counts the bytes that it reads, and repeats its first error.
type countingReader struct {
	source io.Reader
	count  int64
	err    error
}

func (c *countingReader) Read(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.source.Read(p)
		c.count += int64(n)
	}
	return n, c.err
}

// measureSize returns at least the number of bytes in r, or 0 if that is unknown.
func measureSize(r io.Reader) int64 {
	switch r := r.(type) {
	case interface{ Len() int }:
		return int64(r.Len())
	case fs.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

// A gzipReader limits the expansion of gzipped data. Like gzip -d, it accepts trailing zero bytes.
type gzipReader struct {
	compressed *stream
	member     gzip.Reader
	inMember   bool
	count      int64
}

func (g *gzipReader) Read(p []byte) (n int, err error) {
	if err := format.CheckExpansion(float64(g.count), float64(g.compressed.counter.count)-float64(g.compressed.Buffered())); err != nil {
		return 0, err
	}
	for n == 0 && err == nil {
		if !g.inMember {
			if err := g.openMember(); err != nil {
				return 0, err
			}
		}
		n, err = g.member.Read(p)
		if errors.Is(err, io.EOF) {
			g.inMember, err = false, nil
		}
	}
	g.count += int64(n)
	return n, err
}

func (g *gzipReader) openMember() error {
	for {
		c, err := g.compressed.ReadByte()
		if err != nil {
			return err
		}
		if c != 0 {
			break
		}
	}
	err := errors.Join(g.compressed.UnreadByte(), g.member.Reset(g.compressed))
	g.member.Multistream(false)
	g.inMember = true
	return err
}
