/** The one VS Code frame of this page. It lives outside React, because a frame that is re-inserted loads again. */
import { call } from '../shared/api.js'

/** @type {HTMLIFrameElement | undefined} */
let frame
/** @type {HTMLElement | undefined} */
let parking
/** @type {Atelier.EditorAddress | undefined} */
let loaded
/** @type {Atelier.EditorAddress | undefined} */
let wanted

/** Without `moveBefore` the frame stays on the body, and is laid over its box. */
const canMove = 'moveBefore' in Element.prototype

function theFrame() {
  if (!frame || !parking) {
    parking = Object.assign(document.createElement('div'), {
      className: 'atelier-editor-parking',
      hidden: true,
    })
    frame = Object.assign(document.createElement('iframe'), {
      className: 'atelier-editor-frame',
      title: 'VS Code',
    })
    frame.allow = 'clipboard-read; clipboard-write'
    parking.append(frame)
    document.body.append(parking)
  }
  return { frame, parking }
}

export const hasFrame = () => Boolean(wanted)

/** @param {Atelier.EditorAddress} address */
export const isReachable = ({ port }) => !port || ['127.0.0.1', 'localhost'].includes(location.hostname)

/**
 * Resolves when the frame is on its way to this address, or to a later one.
 * @param {Atelier.EditorAddress} address
 */
export async function navigate(address) {
  const { frame } = theFrame()
  wanted = address
  const isLoaded = () => loaded?.page === address.page && loaded.run === address.run
  if (loaded && !isLoaded() && loaded.run === address.run) {
    // No more keystrokes, then time for VS Code to back up the last ones.
    frame.style.display = 'none'
    await call('editor/leave', { folder: loaded.folder }).catch(() => {})
    if (wanted !== address) return
  }
  frame.style.display = ''
  if (isLoaded()) return
  loaded = address
  // The page's own host name: under another the browser would withhold the editor's cookie.
  frame.src = address.port ? `http://${location.hostname}:${address.port}${address.page}` : address.page
}

/**
 * @param {HTMLElement} box
 * @returns {() => void} Puts it away again.
 */
export function showIn(box) {
  const { frame, parking } = theFrame()
  if (canMove) {
    box.moveBefore(frame, null)
    return () => frame.parentNode === box && frame.isConnected && parking.moveBefore(frame, null)
  }
  const follow = new ResizeObserver(() => {
    const { left, top, width, height } = box.getBoundingClientRect()
    parking.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`
  })
  follow.observe(box)
  follow.observe(document.body)
  parking.hidden = false
  return () => {
    follow.disconnect()
    parking.hidden = true
  }
}

export function removeFrame() {
  frame?.remove()
  parking?.remove()
  frame = parking = loaded = wanted = undefined
}
