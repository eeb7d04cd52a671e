// Serves dynalite on a free loopback port, which it prints, until standard input closes.
const evaluator = require.resolve(process.argv[1] + '/db')

// Its comparisons take a stored "" or false for a missing value, and it finds no boolean in a list.
const mends = [
  ['if (!attrVal', 'if (attrVal == null'],
  ['return contains(', "return attrType === 'L' && compType !== 'B' ? attrVal.some((e) => e[compType] === compVal) : contains("],
]
const { prototype } = require('module')
const compile = prototype._compile
prototype._compile = function (source, file) {
  for (const [wrong, right] of file === evaluator ? mends : []) {
    if (!source.includes(wrong)) throw new Error('dynalite has changed: ' + wrong)
    source = source.replaceAll(wrong, right)
  }
  return compile.call(this, source, file)
}
const dynalite = require(process.argv[1])

const server = dynalite({ createTableMs: 0, updateTableMs: 0, deleteTableMs: 0, maxItemSizeKb: Number(process.argv[2]) })
server.keepAliveTimeout = 0 // A connection closed under a write would look like a lost reply.
server.listen(0, '127.0.0.1', () => console.log(server.address().port))
process.stdin.on('end', () => process.exit()).resume()
