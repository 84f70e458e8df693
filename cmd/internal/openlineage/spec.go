package openlineage

import "time"

// These types are the parts of OpenLineage's schema that are sent.

const eventSchema = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"

type runEvent struct {
	Type      string    `json:"eventType"`
	Time      time.Time `json:"eventTime"`
	Producer  string    `json:"producer"`
	SchemaURL string    `json:"schemaURL"`
	Run       struct {
		runRef
		Facets runFacets `json:"facets"`
	} `json:"run"`
	Job struct {
		name
		Facets jobFacets `json:"facets"`
	} `json:"job"`
	Inputs  []*dataset `json:"inputs,omitempty"`
	Outputs []*dataset `json:"outputs,omitempty"`
}

// name is that of a job or of a dataset.
type name struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type runRef struct {
	ID string `json:"runId"`
}

// identity is one run of a job.
type identity struct {
	Run runRef `json:"run"`
	Job name   `json:"job"`
}

type facet struct {
	Producer  string `json:"_producer"`
	SchemaURL string `json:"_schemaURL"`
}

func (x *Exporter) facet(version, kind string) facet {
	return facet{x.producer, "https://openlineage.io/spec/facets/" + version + "/" + kind + ".json#/$defs/" + kind}
}

type runFacets struct {
	Parent *parentFacet `json:"parent,omitempty"`
	Error  *errorFacet  `json:"errorMessage,omitempty"`
	Engine engineFacet  `json:"processing_engine"`
	Tags   tagsFacet    `json:"tags"`
}

type parentFacet struct {
	facet
	identity
	Root identity `json:"root"`
}

type errorFacet struct {
	facet
	Message  string `json:"message"`
	Language string `json:"programmingLanguage"`
}

type engineFacet struct {
	facet
	Name    string `json:"name"`
	Version string `json:"version"`
}

type tagsFacet struct {
	facet
	Tags []tag `json:"tags"`
}

type tag struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type jobFacets struct {
	Type jobTypeFacet `json:"jobType"`
}

type jobTypeFacet struct {
	facet
	Processing  string `json:"processingType"`
	Integration string `json:"integration"`
	Type        string `json:"jobType"`
}

type dataset struct {
	name
	Facets struct {
		Schema  *schemaFacet  `json:"schema,omitempty"`
		Lineage *lineageFacet `json:"columnLineage,omitempty"`
	} `json:"facets,omitzero"`
	InputFacets struct {
		Statistics *statisticsFacet `json:"inputStatistics,omitempty"`
	} `json:"inputFacets,omitzero"`
	OutputFacets struct {
		Statistics *statisticsFacet `json:"outputStatistics,omitempty"`
	} `json:"outputFacets,omitzero"`
}

type schemaFacet struct {
	facet
	Fields []field `json:"fields"`
}

type field struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type statisticsFacet struct {
	facet
	Rows *int64 `json:"rowCount,omitempty"`
	Size int64  `json:"size,omitempty"`
}

type lineageFacet struct {
	facet
	Fields map[string]*inputs `json:"fields"`
	// Dataset has the columns that decide which rows there are. It is gathered in rows.
	Dataset []*inputField `json:"dataset,omitempty"`
	rows    inputs
}

type inputs struct {
	Fields []*inputField `json:"inputFields"`
	known  map[column]*inputField
}

type column struct {
	name
	Field string `json:"field"`
}

type inputField struct {
	column
	Transformations []transformation `json:"transformations"`
}

type transformation struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype,omitempty"`
}
