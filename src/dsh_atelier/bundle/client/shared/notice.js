/** A bar above the composer. */
import { html, StateDot, WarningIcon } from './dsh.js'

/**
 * @param {object} props
 * @param {'busy' | 'error' | 'warning' | 'plain'} props.tone
 * @param {React.ComponentType<{size: number}>} [props.icon]
 * @param {string} props.title
 * @param {string} [props.detail]
 * @param {number | null} [props.percent]
 * @param {React.ReactNode} [props.children] Its actions.
 */
export function Notice({ tone, icon = WarningIcon, title, detail, percent, children }) {
  return html`<div className="atelier-dock">
    <div className="atelier-notice" data-tone=${tone} role=${tone === 'error' ? 'alert' : 'status'}>
      <span className="atelier-notice-icon">
        ${tone === 'busy' ? html`<${StateDot} state="ongoing" />` : html`<${icon} size=${16} />`}
      </span>
      <div className="atelier-notice-text">
        <div className="atelier-notice-title">${title}</div>
        ${detail && html`<div className="atelier-notice-detail">${detail}</div>`}
        ${typeof percent === 'number' && html`<progress max="100" value=${percent} aria-label=${title} />`}
      </div>
      <div className="atelier-notice-actions">${children}</div>
    </div>
  </div>`
}
