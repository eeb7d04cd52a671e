resources:
  orders:
	type: celerity/datastore
