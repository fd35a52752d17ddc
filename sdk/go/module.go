// Package xila serves a Xila module to Outrigger. Implement one of [Extractor], [Analyzer],
// [Prober], [Detector] and [Reporter], and pass it to [Serve].
//
// Handlers run one at a time. An error or a panic fails that call alone, with the code -32000.
package xila

import (
	"encoding/json"
	"io"
)

// An Extractor opens containers, such as archives.
type Extractor interface {
	Extract(container *Component, entries Entries) error
}

// Entries takes what an [Extractor] finds, until Extract returns.
type Entries interface {
	// Add streams one entry to the host. If content fails midway, what it gave is kept and the
	// failure becomes a problem. An error means that the entry could not be sent: return it.
	Add(path string, content io.Reader) error
	// Problem reports an entry that could not be extracted, or with an empty path the container.
	Problem(path, message string)
}

// An Analyzer looks at one component at a time.
type Analyzer interface {
	Analyze(component *Component) (Analysis, error)
}

// A Prober looks at a running service.
type Prober interface {
	// Probe need not fill in the run's target and times, nor a status of [RunOK].
	Probe(target Target) (Run, error)
}

// A Detector judges everything that a scan found.
type Detector interface {
	Evaluate(findings []ReportedFinding, signals []Signal) ([]Assessment, error)
}

// A Reporter writes a scan's report in a format of its own.
type Reporter interface {
	Report(report *Report) (Document, error)
}

// A Supporter is an [Extractor] that wants only some of what its manifest consumes.
type Supporter interface {
	Supports(component ComponentInfo) bool
}

// An Accepter is an [Analyzer] that wants only some of what its manifest consumes.
type Accepter interface {
	Accepts(component ComponentInfo) bool
}

// An Initializer is a module that takes the operator's settings, a JSON object, before any work.
type Initializer interface {
	Initialize(config json.RawMessage) error
}

// A Shutdowner is a module that cleans up, once, before the process exits.
type Shutdowner interface {
	Shutdown() error
}
