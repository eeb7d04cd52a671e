package generator

import "testing"

// These are frozen: a failure here means that users' types would be renamed.
func TestGoName(t *testing.T) {
	for text, want := range map[string]string{
		"customerId": "CustomerID", "customer_id": "CustomerID", "customer-id": "CustomerID", "CUSTOMER_ID": "CustomerID",
		"avatarUrl": "AvatarURL", "pk": "PK", "sk": "SK", "ttl": "TTL", "pk1": "PK1", "utf8": "UTF8",
		"userIds": "UserIDs", "userIDs": "UserIDs", "HTTPServer": "HTTPServer", "httpsOnly": "HTTPSOnly",
		"sku": "Sku", "SKU": "SKU", "GSI1PK": "GSI1PK", "line2Total": "Line2Total", "identity": "Identity",
		"a.b": "AB", "__x__": "X", "type": "Type", "état": "État",
		"2fa": "X2fa", "名前": "X名前", "ß": "Xß", "$": "X", "🙂": "X", "": "X",
	} {
		if got := goName(text); got != want {
			t.Errorf("goName(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestElementName(t *testing.T) {
	for name, want := range map[string]string{
		"Orders": "Order", "OrderLines": "OrderLine", "Categories": "Category", "Addresses": "Address", "Boxes": "Box",
		"Batches": "Batch", "Dishes": "Dish", "Movies": "Movie", "Caches": "Cache", "OrderStatuses": "OrderStatus",
		"URLs": "URL", "Cases": "Case", "Aliases": "Alias",
		"UserStore": "UserStoreItem", "History": "HistoryItem", "Address": "AddressItem", "Status": "StatusItem",
		"Analysis": "AnalysisItem", "News": "NewsItem", "TimeSeries": "TimeSeriesItem", "DNS": "DNSItem",
		"OrdersV2": "OrdersV2Item", "S": "SItem", "X名前": "X名前Item",
	} {
		if got := elementName(name); got != want {
			t.Errorf("elementName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestFileNamesAreNeverConstraintsOrClashes(t *testing.T) {
	p := newPlanner()
	for _, c := range [][2]string{
		{"AbTest", "ab-test.gen.go"}, {"EventsJs", "events-js.gen.go"}, {"Ab_Test", "ab-test-2.gen.go"},
		{"Client", "client-datastore.gen.go"}, {"Aux", "aux-datastore.gen.go"}, {"É", "datastore.gen.go"},
	} {
		if got := p.fileName(c[0]); got != c[1] {
			t.Errorf("fileName(%q) = %q, want %q", c[0], got, c[1])
		}
	}
}
