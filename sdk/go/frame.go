package xila

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var headerLine = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9-]*):[ \t]*([^\r\n]*?)[ \t]*\r?\n$`)

// readFrame returns the next body, or io.EOF if the input ends between frames.
func readFrame(in *bufio.Reader, limit int) ([]byte, error) {
	length, err := readHeaders(in, limit)
	if err != nil {
		return nil, err
	}
	body := make([]byte, length)
	if got, err := io.ReadFull(in, body); err != nil {
		return nil, fmt.Errorf("%w after %d of a frame's %d bytes", io.ErrUnexpectedEOF, got, length)
	}
	return body, nil
}

func readHeaders(in *bufio.Reader, limit int) (int, error) {
	var length uint64
	var line []byte
	for seen := 0; seen < headerBytes; seen++ {
		next, err := in.ReadByte()
		if err == io.EOF && seen > 0 {
			return 0, fmt.Errorf("%w in a frame's headers", io.ErrUnexpectedEOF)
		}
		if err != nil {
			return 0, err
		}
		if line = append(line, next); next != '\n' {
			continue
		}
		text := string(line)
		line = line[:0]
		if text == "\n" || text == "\r\n" {
			if length == 0 {
				return 0, errors.New("a frame has no Content-Length")
			}
			return int(length), nil
		}
		header := headerLine.FindStringSubmatch(text)
		if header == nil {
			return 0, fmt.Errorf("expected a frame's header, and got %.80q", text)
		}
		if !strings.EqualFold(header[1], "Content-Length") {
			continue
		}
		if length != 0 {
			return 0, errors.New("a frame has two Content-Length headers")
		}
		length, err = strconv.ParseUint(header[2], 10, 64)
		if err != nil || length == 0 || length > uint64(limit) {
			return 0, fmt.Errorf("Content-Length must be from 1 to %d, not %.80q", limit, header[2])
		}
	}
	return 0, fmt.Errorf("a frame's headers are over %d bytes", headerBytes)
}

// frame joins header and body, so that one write sends both.
func frame(body []byte, limit int) ([]byte, error) {
	if len(body) > limit {
		return nil, fmt.Errorf("the message is %d bytes, and a frame holds %d at most", len(body), limit)
	}
	return append([]byte(fmt.Sprintf("Content-Length: %d\r\n\r\n", len(body))), body...), nil
}
