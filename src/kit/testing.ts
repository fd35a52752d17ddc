export { type ConnectOptions, connect } from './connect.js';
export { component, connectExtension, connectModule, connectPlugin } from './connect-sdks.js';
