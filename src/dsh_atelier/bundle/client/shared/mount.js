/** Putting things on the page, to be removed with the plugin. */
import { html } from './dsh.js'

/**
 * The component also gets `ctx`, and starts afresh for each conversation.
 * @param {Page.Context} ctx
 * @param {string} slot
 * @param {{id: string, key?: string, order?: number, label?: () => string, children?: object}} options
 * @param {React.ComponentType<any>} component
 */
export function fillSlot(ctx, slot, options, component) {
  /** @param {{sessionId?: string}} props */
  const entry = (props) => html`<${component} key=${props.sessionId} ctx=${ctx} ...${props} />`
  ctx.slots.inject(slot, () =>
    ctx.slots.register({ ...options, name: slot, id: `atelier-${options.id}` }, entry),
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
