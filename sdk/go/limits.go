package xila

import "time"

const (
	frameBytes  = 64 << 20
	headerBytes = 8 << 10
	// pieceBytes of an entry are 1 MiB of base64.
	pieceBytes = 768 << 10
	// These two keep an answer within a frame, however damaged the archive is.
	listedProblems = 1000
	messageBytes   = 4 << 10
	// grace is how long a handler may go on once stdin has closed.
	grace = 5 * time.Second
)
