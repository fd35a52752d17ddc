import { serve } from 'outrigger/plugin';
import { echo } from './contract.js';

serve(echo, { echo: (greeting) => greeting });
