package convert

import (
	"cmp"
	"regexp"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
)

type componentKind struct {
	convert func(*component)
	// inputs is how many paths must lead to it.
	inputs int
}

// componentKinds has each by the letters of its class, of its .NET type and of its contactInfo.
var componentKinds map[string]componentKind

func init() { // a variable's first value could not name functions that lead back to it
	componentKinds = map[string]componentKind{}
	for spellings, kind := range map[string]componentKind{
		"oledbsource datareadersourceadapter adonetsource datareadersource odbcsource ssisodbcsrc": {(*component).databaseSource, 0},
		"oledbdestination adonetdestination sqlserverdestination odbcdestination ssisodbcdst":      {(*component).tableDestination, 1},

		"flatfilesource": {(*component).flatFileSource, 0}, "flatfiledestination": {(*component).flatFileDestination, 1},
		"excelsource": {(*component).excelSource, 0}, "exceldestination": {(*component).excelDestination, 1},
		"rawsource rawfilesource": {(*component).rawSource, 0}, "rawdestination rawfiledestination": {(*component).rawDestination, 1},
		"xmlsourceadapter xmlsource": {(*component).xmlSource, 0}, "recordsetdestination": {(*component).recordsetDestination, 1},

		"derivedcolumn": {(*component).derivedColumn, 1}, "dataconvert dataconversion": {(*component).dataConversion, 1},
		"copymap copycolumn": {(*component).copyColumn, 1}, "charactermap": {(*component).characterMap, 1}, "lineage audit": {(*component).audit, 1},

		"multicast": {(*component).multicast, 1}, "bdd balanceddatadistributor": {(*component).distributor, 1},
		"conditionalsplit": {(*component).conditionalSplit, 1}, "rowcount": {(*component).rowCount, 1},
		"pctsampling percentagesampling": {(*component).percentageSampling, 1}, "rowsampling": {(*component).rowSampling, 1},
		"unionall": {(*component).unionAll, 1}, "merge": {(*component).merge, 2}, "mergejoin": {(*component).mergeJoin, 2},
		"sort": {(*component).sort, 1}, "aggregate": {(*component).aggregate, 1}, "pivot": {(*component).pivot, 1}, "unpivot": {(*component).unpivot, 1},

		"lookup": {(*component).lookup, 1}, "fuzzylookup bestmatch": {(*component).fuzzyLookup, 1}, "cache cachetransform": {(*component).cacheTransform, 1},
		"scd slowlychangingdimension": {(*component).slowlyChanging, 1}, "oledbcommand": {(*component).command, 1},
		"inserter importcolumn": {(*component).importColumn, 1}, "extractor exportcolumn": {(*component).exportColumn, 1},
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			componentKinds[spelling] = kind
		}
	}
}

var (
	classOfSSIS = regexp.MustCompile(`^(?:Microsoft|DTSAdapter|DTSTransform|Attunity)\.(?:[\w.]*\.)?([A-Za-z]\w*)(?:\.\d+)?(?:,|$)`)
	portOfSSIS  = regexp.MustCompile(`^(.*?) (?:Left )?(?:Input|Output)(?: \d+)?$`)
)

// kindOf tells a component by its class. Where that is a GUID, which differs in each version,
// its contactInfo does, or else the name of its first input or output.
func kindOf(node *model.Node) componentKind {
	class := cmp.Or(node.Get("UserComponentTypeName"), node.Get("componentClassID"))
	if match := classOfSSIS.FindStringSubmatch(class); match != nil {
		return componentKinds[model.Letters(match[1])]
	}
	contact, _, _ := strings.Cut(node.Get("contactInfo"), ";")
	if !strings.HasPrefix(class, "{") || !strings.Contains(node.Get("contactInfo"), "Microsoft") {
		return componentKind{}
	}
	if kind, known := componentKinds[model.Letters(contact)]; known {
		return kind
	}
	return componentKinds[model.Letters(portOfSSIS.ReplaceAllString(cmp.Or(node.First("input"), node.First("output")).Name(), "$1"))]
}

var stockDescription = regexp.MustCompile(`^(Updates column values|Combines? (two sorted|rows)|Writes data to a cache|Extracts data from|Consumes data|Loads data into|Includes and runs|Executes a custom script|(OLE DB|Flat File|Excel|Raw File|ADO NET) (Source|Destination)$|Data Conversion$)`)

func isStockDescription(text string) bool { return stockDescription.MatchString(text) }
