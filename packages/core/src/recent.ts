const KEPT = 256

/** What is remembered about sessions in memory: only the most recently set stay, so a long-lived host does not grow. */
export class Recent<Value> extends Map<string, Value> {
  override set(key: string, value: Value): this {
    this.delete(key)
    for (const oldest of this.keys()) {
      if (this.size < KEPT) break
      this.delete(oldest)
    }
    return super.set(key, value)
  }
}
