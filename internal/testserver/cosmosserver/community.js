// Serves cosmosdb-server on a free loopback port, which it prints, until standard input closes.
const { createHttpServer } = require(process.argv[1])

const server = createHttpServer({ keepAlive: true })
server.keepAliveTimeout = 0 // A connection closed under a write would look like a lost reply.
server.listen(0, '127.0.0.1', () => console.log(server.address().port))
process.stdin.on('end', () => process.exit()).resume()
