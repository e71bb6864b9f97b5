// The fingerprint by which a resumed list is known in the database. It is wyhash with seed 0, because releases that share
// the database compute it with Bun's built-in hash, which Node lacks.
import type { Items, List } from "../list/item.ts"

const SECRET = [0xa0761d6478bd642fn, 0xe7037ed1a0b428dbn, 0x8ebc6af09c88c6e3n, 0x589965cc75374cc3n] as const
const known = new WeakMap<Items, string>()

export function fingerprintOf({ items }: List): string {
  // Only the empty list, which is never offered, is short enough to be padded.
  const text = (): string => JSON.stringify(items.map(({ number, content, status }) => [number, content, status]))
  const fingerprint = known.get(items) ?? wyhash(Buffer.from(text().padEnd(17))).toString(36)
  known.set(items, fingerprint)
  return fingerprint
}

/** For more than 16 bytes. */
function wyhash(bytes: Buffer): bigint {
  const word = (at: number): bigint => bytes.readBigUInt64LE(at)
  const mix = (a: bigint, b: bigint): bigint => BigInt.asUintN(64, a * b) ^ ((a * b) >> 64n)
  const absorb = (state: bigint, at: number, secret: bigint): bigint => mix(word(at) ^ secret, word(at + 8) ^ state)
  const seed = mix(SECRET[0], SECRET[1])
  let [a, b, c, at] = [seed, seed, seed, 0]
  for (; at + 48 < bytes.length; at += 48)
    [a, b, c] = [absorb(a, at, SECRET[1]), absorb(b, at + 16, SECRET[2]), absorb(c, at + 32, SECRET[3])]
  for (a ^= b ^ c; at + 16 < bytes.length; at += 16) a = absorb(a, at, SECRET[1])
  const product = (word(bytes.length - 16) ^ SECRET[1]) * (word(bytes.length - 8) ^ a)
  return mix(BigInt.asUintN(64, product) ^ SECRET[0] ^ BigInt(bytes.length), (product >> 64n) ^ SECRET[1])
}
