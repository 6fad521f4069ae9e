/** Standing in for a method of one of DSH's services, where it offers no event to listen to. */

/**
 * @param {Host.Context} ctx
 * @param {string} name
 * @param {string} method
 * @param {(original: Function, ...args: any[]) => unknown} wrapper
 * @returns {() => boolean} Whether the wrapper is in place.
 */
export function wrapMethod(ctx, name, method, wrapper) {
  let inPlace = false
  ctx.inject([name], (scope) => {
    const service = Reflect.get(scope, name)[Symbol.for('cordis.original')]
    const original = service?.[method]
    if (typeof original !== 'function') return
    scope.effect(() => {
      /** @param {unknown[]} args */
      service[method] = function (...args) {
        return wrapper(original.bind(this), ...args)
      }
      inPlace = true
      return () => {
        inPlace = false
        delete service[method]
      }
    })
  })
  return () => inPlace
}
