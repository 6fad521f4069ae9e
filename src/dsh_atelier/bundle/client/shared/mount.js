/** Putting things on the page, to be removed with the plugin. */

/**
 * @param {Page.Context} ctx
 * @param {string} slot
 * @param {{id: string, order?: number, label?: () => string}} options
 * @param {React.ComponentType<any>} component
 */
export function fillSlot(ctx, slot, options, component) {
  ctx.slots.inject(slot, () =>
    ctx.slots.register({ ...options, name: slot, id: `atelier-${options.id}` }, component),
  )
}

/**
 * @param {Page.Context} ctx
 * @param {URL} url
 */
export function addStyles(ctx, url) {
  ctx.effect(() => {
    const link = Object.assign(document.createElement('link'), { rel: 'stylesheet', href: url.href })
    document.head.append(link)
    return () => link.remove()
  })
}
