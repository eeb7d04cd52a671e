// Serves cosmosdb-server on a free loopback port, which it prints, until standard input closes.
const lib = process.argv[1] + '/lib'

// Its SQL parser backtracks, and takes minutes for a few nested parentheses. So each rule remembers its results.
const parser = require.resolve('@zeit/cosmosdb-query/lib/parser', { paths: [lib] })
const loadScript = require.extensions['.js']
require.extensions['.js'] = (module, file) => {
  if (file !== parser) return loadScript(module, file)
  const source = require('fs').readFileSync(file, 'utf8')
  const remembering = [...source.matchAll(/function (peg\$parse\w+)\(\)/g)].map(([, rule]) => `{
    const parse = ${rule}, results = new Map()
    ${rule} = () => {
      const start = peg$currPos
      if (!results.has(start)) results.set(start, [parse(), peg$currPos])
      peg$currPos = results.get(start)[1]
      return results.get(start)[0]
    }
  }`)
  module._compile(source.replace('peg$result = peg$startRuleFunction()', (start) => remembering.join('') + start), file)
}

const { createHttpServer } = require(lib)

// It gives a partition key range a number for its id, where the service gives a string.
const ranges = require(lib + '/account/partition-key-ranges').default.prototype
const create = ranges.create
ranges.create = function (range) { return create.call(this, { ...range, id: String(range.id) }) }

// It cannot read a composite index backwards, or a quoted path, so its check for one is off.
const helpers = require(require.resolve('@zeit/cosmosdb-query/lib/helpers', { paths: [lib] }))
const sort = helpers.sort
helpers.sort = (items, rid, _, ...orders) => sort(items, rid, undefined, ...orders)

const json = require(lib + '/json')
const parse = json.default
json.default = async (request) => {
  const body = await parse(request)
  // It ignores a batch's partition key header.
  if (Array.isArray(body)) {
    return body.map((operation) => ({ ...operation, partitionKey: request.headers['x-ms-documentdb-partitionkey'] }))
  }
  // It lower-cases a patch's condition, so such a patch is refused as malformed instead.
  return request.method === 'PATCH' && body.condition ? {} : body
}

const server = createHttpServer({ keepAlive: true })
// Without this header it answers 500 for a missing item.
server.prependListener('request', ({ headers }) => { headers['x-ms-documentdb-query-enablecrosspartition'] = 'true' })
server.keepAliveTimeout = 0 // A connection closed under a write would look like a lost reply.
server.listen(0, '127.0.0.1', () => console.log(server.address().port))
process.stdin.on('end', () => process.exit()).resume()
