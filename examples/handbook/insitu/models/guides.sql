select path, title, status
from documents
where parent = 'guides'
order by title
