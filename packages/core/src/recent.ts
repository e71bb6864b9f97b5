/** A map in which only the most recently set keys stay, so that a long-lived host does not grow. */
export class Recent<Value> extends Map<string, Value> {
  private readonly kept: number

  constructor(kept = 256) {
    super()
    this.kept = kept
  }

  override set(key: string, value: Value): this {
    this.delete(key)
    if (this.size >= this.kept) this.delete(this.keys().next().value as string)
    return super.set(key, value)
  }

  remember(key: string, compute: () => Value): Value {
    const value = this.get(key) ?? compute()
    this.set(key, value)
    return value
  }
}
